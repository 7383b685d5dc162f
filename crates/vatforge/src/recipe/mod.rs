//! Recipes: the YAML file that lists a project's assets and their settings.

pub(crate) mod entry;
pub(crate) mod file;
mod init;
mod jobs;
mod pattern;

use std::path::{Path, PathBuf};

use vatforge_core::Error;
use vatforge_core::yaml::Yaml;

use self::entry::{Entry, entries};
pub use self::init::init;
pub(crate) use self::jobs::{Job, Jobs};
use crate::Result;

/// What `build` looks for in a folder, and what `init` writes.
const FILE_NAMES: [&str; 2] = ["vatforge.yaml", "vatforge.yml"];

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

    /// The recipe itself, the sources that its patterns match, and the other files that it names.
    pub fn inputs(&self) -> Result<Vec<PathBuf>> {
        Ok([self.path.clone()].into_iter().chain(self.jobs()?.list.iter().flat_map(Job::named_inputs)).collect())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// Where its paths start.
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }
}

/// The recipe that a path means: itself, or the one in that folder.
fn file_at(path: &Path) -> PathBuf {
    if !path.is_dir() {
        return path.to_owned();
    }
    let [usual, other] = FILE_NAMES.map(|name| if path == Path::new(".") { name.into() } else { path.join(name) });
    if other.exists() && !usual.exists() { other } else { usual }
}
