//! Reads a source with the reader of its format.

use std::path::Path;

use vatforge_core::{
    Context, Error, Finding, Folder, MAX_FILE_BYTES, Result, Retry, Rule, SideFiles, file_name, read_file,
};

use crate::cache::{CacheOptions, Chooser, Clip, Reading, attach, head_of};
use crate::foreign::refuse_foreign;
use crate::formats::{Format, ModelReader};
use crate::simulation::Kind;
use crate::{Property, Scene, SceneData};

/// Reads any source from disk, and plays the options' caches on it.
pub fn read_with(path: &Path, options: &CacheOptions) -> Result<Scene> {
    read_model(path, options).and_then(|scene| add_caches(scene, options)).in_file(path)
}

fn read_model(path: &Path, options: &CacheOptions) -> Result<Scene> {
    let format = format_of(path, &head_of(path)?)?;
    if let Some(scene) = &options.scene {
        require_meshes(options).and_then(|()| require_scenes(format))?;
        return read_gltf_scene(&file_name(path), &read_file(path, MAX_FILE_BYTES)?, &Folder::beside(path), scene);
    }
    match format.map(|format| &format.model) {
        Some(ModelReader::Bytes(_)) => require_meshes(options).and_then(|()| read(path)),
        Some(&ModelReader::Disk { meshes, simulation }) => {
            let as_simulation = |kind| simulation(path, options, kind);
            Scene::new(match options.reading {
                Reading::As(kind) => as_simulation(kind)?.ok_or_else(|| has_none(kind))?,
                Reading::Any => or_simulation(meshes(path, options), options, as_simulation)?,
                Reading::Fixed | Reading::Alone => meshes(path, options)?,
            })
        }
        Some(&ModelReader::Refused { cause, remedy }) => Err(Error::new(cause, remedy)),
        None => Err(Format::not_among("a model that vatforge reads", Format::is_model)),
    }
}

/// Refuses to take a model that can hold neither for a fluid or for particles.
pub fn require_meshes(options: &CacheOptions) -> Result<()> {
    let Reading::As(kind) = options.reading else { return Ok(()) };
    let what = if kind == Kind::Surface { "a fluid" } else { "particles" };
    let remedy =
        "give an Alembic or USD file, or a sequence of Houdini's geometry or of OBJ files; or leave out --mode";
    Err(Error::options(format!("this kind of source cannot be baked as {what}"), remedy))
}

fn has_none(kind: Kind) -> Error {
    match kind {
        Kind::Surface => Error::options("it has no polygons to bake as a fluid", "bake particles with --mode sprite"),
        Kind::Particles => {
            Error::options("it has no loose points to bake as sprites", "leave out --mode and --particle-mesh")
        }
    }
}

fn stays_hidden(scene: &SceneData, node: usize) -> bool {
    let mut channels = scene.animations.iter().flat_map(|animation| &animation.channels);
    scene.nodes[node].is_hidden && !channels.any(|it| it.node == node && it.property == Property::Visibility)
}

/// Reads the source again if its chosen meshes cannot be baked because it is a simulation.
fn or_simulation(
    meshes: Result<SceneData>,
    options: &CacheOptions,
    read_as: impl Fn(Kind) -> Result<Option<SceneData>>,
) -> Result<SceneData> {
    let chooser = Chooser::new(options);
    let obstacle = match &meshes {
        Err(error) => Some(error),
        Ok(scene) => {
            let is_wanted =
                |node| chooser.judge(scene.lineage(node).map(|up| scene.nodes[up].name.as_str())).is_wanted();
            // A mesh that never shows does not decide the mode of those that do.
            let is_unseen = |node| !scene.parts.is_empty() && scene.lineage(node).any(|up| stays_hidden(scene, up));
            let mut chosen = scene.faulty.iter().filter(|faulty| is_wanted(faulty.node) && !is_unseen(faulty.node));
            chosen.find(|faulty| faulty.error.retry.is_some()).map(|faulty| &faulty.error)
        }
    };
    let kinds: &[Kind] = match obstacle.and_then(|error| error.retry) {
        None => &[],
        Some(Retry::AsSurface) => &[Kind::Surface, Kind::Particles],
        Some(Retry::AsParticles) => &[Kind::Particles],
    };
    for &kind in kinds {
        if let Some(mut scene) = read_as(kind)? {
            let (what, mode) = if kind == Kind::Surface {
                ("a mesh whose triangles change", "fluid")
            } else {
                ("particles", "sprite")
            };
            let sign =
                obstacle.filter(|_| kind == Kind::Surface).map_or(String::new(), |error| format!(" ({})", error.cause));
            let message = format!("the source is {what}{sign}, so {mode} mode was chosen");
            scene.notes.push(Finding::new(
                Rule::CacheAssumption,
                1,
                message,
                format!("if that is meant, say so with --mode {mode}"),
            ));
            return Ok(scene);
        }
    }
    meshes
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
    require_scenes(format_of(name.as_ref(), bytes)?)?;
    Scene::new(crate::gltf::read_scene(name, bytes, files, Some(scene))?)
}

fn require_scenes(format: Option<&Format>) -> Result<()> {
    if format.is_some_and(|format| format.name == "glTF") { Ok(()) } else { Err(has_no_scenes()) }
}

/// The error for choosing a scene in any other source.
pub fn has_no_scenes() -> Error {
    Error::of_option("scene", "is only for glTF files", "drop it, and choose meshes with --include")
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
