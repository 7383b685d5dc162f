//! Finds the textures and caches that an FBX names.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use vatforge_core::{SideFiles, hash_bytes, relative_path};
use vatforge_gltf::SideFile;

pub struct Files<'a> {
    /// The model's name without its extension.
    stem: &'a str,
    side_files: &'a dyn SideFiles,
    loaded: RefCell<BTreeMap<String, Arc<[u8]>>>,
}

impl<'a> Files<'a> {
    pub fn new(name: &'a str, side_files: &'a dyn SideFiles) -> Self {
        Self { stem: name.rsplit_once('.').map_or(name, |(stem, _)| stem), side_files, loaded: RefCell::default() }
    }

    /// The path of the first of the usual places that has the file. Exporters record paths of the author's machine,
    /// so the bare name is also tried beside the model and in the folders that FBX tools make.
    pub fn find(&self, relative: &str, absolute: &str) -> Option<String> {
        let bare = bare_name(if relative.is_empty() { absolute } else { relative });
        let folders = ["", &format!("{}.fbm/", self.stem), &format!("{}_fpc/", self.stem), "textures/", "Textures/"];
        let guesses = folders.map(|folder| format!("{folder}{bare}"));
        let paths = [relative].into_iter().chain(guesses.iter().map(String::as_str));
        paths.filter_map(|path| relative_path(path).ok()).find(|path| self.read(path).is_some())
    }

    pub fn read(&self, path: &str) -> Option<Arc<[u8]>> {
        let path = relative_path(path).ok()?;
        if let Some(bytes) = self.loaded.borrow().get(&path) {
            return Some(bytes.clone());
        }
        let bytes: Arc<[u8]> = self.side_files.read(&path).ok()?.into();
        self.loaded.borrow_mut().insert(path, bytes.clone());
        Some(bytes)
    }

    pub fn into_used(self) -> Vec<SideFile> {
        self.loaded.into_inner().into_iter().map(|(path, bytes)| SideFile { path, hash: hash_bytes(&bytes) }).collect()
    }
}

pub fn bare_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
