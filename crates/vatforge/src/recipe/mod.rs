//! Recipes: the YAML file that lists a project's assets and their settings.

pub(crate) mod entry;
pub(crate) mod file;
mod init;
mod jobs;
mod survey;

use std::path::{Path, PathBuf};

use vatforge_core::Error;
use vatforge_core::yaml::Yaml;

use self::entry::{Entry, entries};
use self::file::file_at;
pub use self::init::init;
pub(crate) use self::jobs::{Job, Jobs, identity};
pub(crate) use crate::pattern::GENERATED;
use crate::{Result, pattern};

/// A project: its assets, and how each is baked and checked.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # std::fs::copy(vatforge_testdata::scout::PATH, folder.path().join("scout.glb"))?;
/// # let path = folder.path().join("vatforge.yaml");
/// std::fs::write(&path, "assets: [{source: '*.glb', clips: Walk}]")?;
/// let report = vatforge::Recipe::read(&path)?.build(&Default::default())?;
/// assert_eq!(report.assets[0].build, Some(vatforge::BuildState::Built));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Recipe {
    path: PathBuf,
    yaml: Yaml,
    entries: Vec<Entry>,
}

impl Recipe {
    /// Reads a recipe, or the `vatforge.yaml` in a folder, and checks its keys and values. No other file is opened.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = file_at(path.as_ref());
        if !path.exists() {
            let remedy = "check the path, or write a recipe with `vatforge init`";
            return Err(Error::new("the recipe does not exist", remedy).in_file(&path));
        }
        let yaml = Yaml::read(&path)?;
        let entries = entries(&yaml)?;
        Ok(Self { path, yaml, entries })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Where its paths start.
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}
