//! What is known of the bake whose files are in a folder now.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use vatforge_core::{Staging, Stamp, head_has, read_head};
use vatforge_package::{Manifest, Package};

use super::cast_files::{is_cast_file, packages_in};
use super::kinds::{has_extension, is_our_mesh, is_shared};

/// The kinds of a baked file's stamp. A build prunes only what a build wrote.
pub(crate) const BY_BAKE: &str = "bake";
pub(crate) const BY_BUILD: &str = "build";

pub(crate) struct Earlier {
    pub folder: PathBuf,
    pub manifest: Option<Manifest>,
    /// The hashes of its files as they were written, by path from the folder.
    pub hashes: BTreeMap<String, String>,
    neighbours: OnceCell<Vec<BTreeMap<String, String>>>,
}

impl Earlier {
    /// A layout has no manifest at `path`, so its hashes are known only from a build's record.
    pub fn at(folder: &Path, path: &Path, recorded: BTreeMap<String, String>) -> Self {
        let manifest = Package::open(path).ok().map(|package| package.manifest);
        let hashes = manifest.as_ref().map_or(recorded, |manifest| manifest.hashes.clone());
        Self { folder: folder.to_owned(), manifest, hashes, neighbours: OnceCell::new() }
    }

    pub(super) fn stamp(&self, name: &str) -> Option<Stamp> {
        Stamp::read(&self.folder.join(name)).filter(|stamp| [BY_BAKE, BY_BUILD].contains(&stamp.kind.as_str()))
    }

    /// The hashes that we may have written this file with, the surest first. It is empty for a file of the user's.
    pub(super) fn written(&self, name: &str) -> Vec<String> {
        let stamped = self.stamp(name).map(|stamp| stamp.hash);
        let neighbours =
            if (is_shared(name) || is_cast_file(name)) && stamped.is_none() { self.neighbours() } else { &[] };
        let listed = [&self.hashes].into_iter().chain(neighbours).filter_map(|hashes| hashes.get(name).cloned());
        stamped.into_iter().chain(listed).collect()
    }

    fn neighbours(&self) -> &[BTreeMap<String, String>] {
        self.neighbours.get_or_init(|| packages_in(&self.folder, &[]).into_iter().map(|(_, hashes)| hashes).collect())
    }

    /// Whether a layout that nothing vouches for is ours all the same, which its mesh tells.
    pub(super) fn is_unlisted_layout(&self, staging: &Staging) -> bool {
        let meshes = staging.hashes().keys().filter(|name| has_extension(name, &["glb", "fbx"]));
        let mut paths = meshes.flat_map(|name| ["glb", "fbx"].map(|format| staging.path(name).with_extension(format)));
        self.hashes.is_empty() && paths.any(|path| Stamp::read(&path).is_none() && is_our_mesh(&read_head(&path)))
    }

    /// Whether a file of ours that has changed is broken, as opposed to edited or replaced by one of the user's.
    pub(super) fn is_damaged(&self, name: &str) -> bool {
        let path = self.folder.join(name);
        let head = read_head(&path);
        let word = |at: usize| head.get(at..at + 4).and_then(|bytes| <[u8; 4]>::try_from(bytes).ok());
        if has_extension(name, &["glb"]) {
            let length = path.metadata().map_or(0, |found| found.len());
            return head.starts_with(b"glTF")
                && word(8).is_none_or(|whole| u64::from(u32::from_le_bytes(whole)) > length);
        }
        let mut textures = self.manifest.iter().flat_map(Manifest::textures);
        let layout = textures.find(|(texture, _)| texture.files.iter().any(|file| file == name));
        let size = word(16).zip(word(20)).filter(|_| head_has(&head[..16], "IHDR"));
        let is_other_picture = layout.zip(size).is_some_and(|((_, layout), (width, height))| {
            [width, height].map(u32::from_be_bytes) != [layout.width, layout.height]
        });
        has_extension(name, &["exr", "png"]) && !is_other_picture
    }
}
