//! Recipes: the YAML file that lists a project's assets and their settings.

pub(crate) mod entry;
mod init;
mod jobs;
mod pattern;

use std::path::{Path, PathBuf};

use vatforge_core::Error;
use vatforge_core::yaml::{Value, Yaml};

use self::entry::Entry;
pub use self::init::init;
pub(crate) use self::jobs::{Job, Jobs};
use crate::Result;

/// What `build` looks for in a folder, and what `init` writes.
const FILE_NAMES: [&str; 2] = ["vatforge.yaml", "vatforge.yml"];
/// Every entry has its own copy of the defaults. This is room for 100,000 ordinary ones.
const MAX_SETTINGS_BYTES: usize = 100 << 20;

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
            return Err(Error::new("the recipe does not exist", remedy).in_file(&path).into());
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

fn entries(yaml: &Yaml) -> vatforge_core::Result<Vec<Entry>> {
    let (root, keys) = (yaml.root(), entry::Keys::new());
    let sections = keys.sections(&root)?;
    let section = |name: &str| sections.iter().find(|(key, _)| *key == name).map(|(_, value)| value);

    let mut defaults = section("defaults").map(|defaults| keys.defaults(defaults)).transpose()?.unwrap_or_default();
    // The top level's output is the first default of all.
    defaults.splice(..0, section("output").map(|output| ("output", output.clone())));

    let assets = section("assets").map(Value::items).unwrap_or_default();
    if assets.is_empty() {
        let error = Error::new("the recipe has no assets", "list them under \"assets\", each as \"- source: FILE\"");
        return Err(yaml.locate("assets", error));
    }
    let mut bytes = 0;
    let read = |asset: &Value<'_>| {
        let entry = Entry::read(yaml, &keys, &defaults, asset)?;
        bytes += entry.bytes();
        if bytes > MAX_SETTINGS_BYTES {
            let cause = "with the defaults copied into each asset, the settings are over the limit of 100 MiB";
            return Err(asset.blame(Error::new(cause, "split the recipe, or use patterns")));
        }
        Ok(entry)
    };
    assets.iter().map(read).collect()
}
