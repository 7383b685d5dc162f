//! Reads a source with the reader of its format.

use std::path::Path;

use vatforge_core::{Context, Error, Folder, MAX_FILE_BYTES, Result, SideFiles, file_name, read_file};

use crate::Scene;
use crate::cache::{CacheOptions, Clip, attach, head_of};
use crate::foreign::refuse_foreign;
use crate::formats::{Format, ModelReader};

/// Reads any source from disk, and plays the options' caches on it.
pub fn read_with(path: &Path, options: &CacheOptions) -> Result<Scene> {
    read_model(path, options).and_then(|scene| add_caches(scene, options)).in_file(path)
}

fn read_model(path: &Path, options: &CacheOptions) -> Result<Scene> {
    match format_of(path, &head_of(path)?)?.map(|format| &format.model) {
        Some(ModelReader::Bytes(_)) => read(path),
        Some(ModelReader::Disk(read)) => Scene::new(read(path, options)?),
        Some(&ModelReader::Refused { cause, remedy }) => Err(Error::new(cause, remedy)),
        None => Err(Format::not_among("a model that vatforge reads", Format::is_model)),
    }
}

/// Reads a glTF or FBX model, and the side files beside it.
pub fn read(path: &Path) -> Result<Scene> {
    read_bytes(&file_name(path), &read_file(path, MAX_FILE_BYTES)?, &Folder::beside(path)).in_file(path)
}

/// Reads a glTF or FBX model from memory. `name` is the file name that the scene records as its source.
pub fn read_bytes(name: &str, bytes: &[u8], files: &dyn SideFiles) -> Result<Scene> {
    match format_of(name.as_ref(), bytes)?.map(|format| &format.model) {
        Some(ModelReader::Bytes(read)) => Scene::new(read(name, bytes, files)?),
        Some(&ModelReader::Refused { cause, remedy }) => Err(Error::new(cause, remedy)),
        _ => Err(Format::not_among("a model that can be used here", |format| {
            matches!(format.model, ModelReader::Bytes(_))
        })),
    }
}

/// Reads one of a glTF file's scenes, by its name or index.
pub fn read_gltf_scene(name: &str, bytes: &[u8], files: &dyn SideFiles, scene: &str) -> Result<Scene> {
    match format_of(name.as_ref(), bytes)? {
        Some(Format { name: "glTF", .. }) => Scene::new(crate::gltf::read_scene(name, bytes, files, Some(scene))?),
        _ => Err(Error::of_option("scene", "is only for glTF files", "drop it, and choose meshes with --include")),
    }
}

/// A glTF file always begins with its signature or with text, so another signature under its name is another file.
fn format_of(path: &Path, head: &[u8]) -> Result<Option<&'static Format>> {
    let format = Format::of(path, head)?;
    if format.is_none_or(|format| format.name == "glTF" && !head.starts_with(b"glTF")) {
        refuse_foreign(path, head)?;
    }
    Ok(format)
}

pub fn add_caches(scene: Scene, options: &CacheOptions) -> Result<Scene> {
    if options.files.is_empty() {
        return Ok(scene);
    }
    let clips = options.files.iter().map(|file| read_clip(file, options).in_file(file)).collect::<Result<_>>()?;
    Scene::new(attach(scene, clips, options)?)
}

fn read_clip(path: &Path, options: &CacheOptions) -> Result<Clip> {
    match Format::of(path, &head_of(path)?)? {
        Some(Format { clip: Some(read), .. }) => read(path, options),
        Some(&Format { model: ModelReader::Refused { cause, remedy }, .. }) => Err(Error::new(cause, remedy)),
        Some(Format { name, .. }) => Err(Error::new(
            format!("this is {name}, which holds its own mesh"),
            "give it as the input, without --cache",
        )),
        None => Err(Format::not_among("a cache that vatforge reads", |format| format.clip.is_some())),
    }
}
