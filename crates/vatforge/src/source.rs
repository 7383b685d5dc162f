//! The one way from a path and options to a scene, so that every command sees the same model.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3};
use vatforge_input::Context;
use vatforge_package::manifest;
use vatforge_scene::{Scene, SourceFile};

use crate::{BakeOptions, Result};

#[derive(Debug)]
pub(crate) struct Source {
    pub scene: Scene,
    pub path: PathBuf,
    /// Every file that was read, none of which an output may replace.
    pub inputs: Vec<PathBuf>,
}

impl Source {
    pub fn load(path: &Path, options: &BakeOptions) -> Result<Self> {
        let mut scene = vatforge_scene::read_with(path, &options.for_caches())?;
        scene = vatforge_scene::add_clips(scene, &options.clips_from)?;
        let paths = [path].into_iter().chain(options.cache.iter().chain(&options.clips_from).map(PathBuf::as_path));
        let inputs = paths.zip(&scene.sources).flat_map(|(path, file)| with_side_files(path, file)).collect();
        if options.scale != 1.0 {
            let mut data = scene.into_data();
            data.root = DAffine3::from_scale(DVec3::splat(options.scale)) * data.root;
            scene = Scene::new(data).in_file(path)?;
        }
        Ok(Self { scene, path: path.to_owned(), inputs })
    }

    pub fn stem(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn for_manifest(&self) -> Vec<manifest::Source> {
        let entry = |file: &SourceFile| manifest::Source {
            name: file.name.clone(),
            hash: file.hash.clone(),
            side_files: file.side_files.iter().map(|side| (side.path.clone(), side.hash.clone())).collect(),
        };
        self.scene.sources.iter().map(entry).collect()
    }
}

fn with_side_files(path: &Path, file: &SourceFile) -> impl Iterator<Item = PathBuf> {
    let folder = path.parent().unwrap_or(Path::new(""));
    [path.to_owned()].into_iter().chain(file.side_files.iter().map(|side| folder.join(&side.path)))
}
