//! The one way from a path and options to a scene, so that every command sees the same model.

use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3};
use vatforge_core::Context;
use vatforge_interop::{Colors, Details, Export};
use vatforge_package::manifest;
use vatforge_scene::{Scene, SourceFile};

use crate::input::Origin;
use crate::{BakeOptions, Input, Result, export};

#[derive(Debug)]
pub(crate) struct Source {
    pub scene: Scene,
    pub path: PathBuf,
    /// Every file that was read, none of which an output may replace.
    pub inputs: Vec<PathBuf>,
    /// What else there is to know when the source is another tool's export.
    pub export: Option<Details>,
}

impl Source {
    pub fn of(input: Input, options: &BakeOptions) -> Result<Self> {
        let model = match input.0 {
            Origin::File(path) => return Self::load(&path, options),
            Origin::Memory(model) => model,
        };
        options.refuse_export_hints()?;
        let label = model.label();
        let scene = vatforge_scene::add_caches(model.read()?, &options.for_caches()).in_file(&label)?;
        Self::with_clips(scene, &label, false, options)
    }

    pub fn load(path: &Path, options: &BakeOptions) -> Result<Self> {
        if let Some(found) = Export::find(path)? {
            let (scene, details, inputs) = export::read(&found, options)?;
            return Self { scene, path: path.to_owned(), inputs, export: Some(details) }.scaled(options.scale);
        }
        options.refuse_export_hints()?;
        Self::with_clips(vatforge_scene::read_with(path, &options.for_caches())?, path, true, options)
    }

    fn with_clips(scene: Scene, path: &Path, is_file: bool, options: &BakeOptions) -> Result<Self> {
        let scene = vatforge_scene::add_clips(scene, &options.clips_from)?;
        let paths = [path].into_iter().chain(options.cache.iter().chain(&options.clips_from).map(PathBuf::as_path));
        let files = paths.zip(&scene.sources).skip(usize::from(!is_file));
        let inputs = files.flat_map(|(path, file)| with_side_files(path, file)).collect();
        Self { scene, path: path.to_owned(), inputs, export: None }.scaled(options.scale)
    }

    fn scaled(mut self, scale: f64) -> Result<Self> {
        if scale != 1.0 {
            let mut data = self.scene.into_data();
            data.root = DAffine3::from_scale(DVec3::splat(scale)) * data.root;
            self.scene = Scene::new(data).in_file(&self.path)?;
        }
        Ok(self)
    }

    pub fn colors(&self) -> Option<&Colors> {
        self.export.as_ref()?.colors.as_ref()
    }

    pub fn stem(&self) -> String {
        let of_file = || self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.export.as_ref().map_or_else(of_file, |export| export.name.clone())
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
