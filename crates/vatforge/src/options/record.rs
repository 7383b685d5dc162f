//! The manifest's `settings`: the options of a bake, under their recipe keys.

use std::path::PathBuf;

use serde_json::{Map, Value};
use vatforge_bake::settings::Normals;
use vatforge_core::{Error, Result, file_name};
use vatforge_package::Manifest;

use super::bake::BakeOptions;

/// The error limit in metres, whichever way it was given.
pub(crate) const ERROR_LIMIT: &str = "error-limit";

/// Keys that must not change a package's bytes.
const UNRECORDED: [&str; 1] = ["threads"];

impl BakeOptions {
    pub(crate) fn to_record(&self, error_limit: f64) -> Map<String, Value> {
        // A folder would make the package depend on where it was baked.
        let names = |paths: &[PathBuf]| paths.iter().map(|path| file_name(path).into()).collect();
        let recorded = Self { cache: names(&self.cache), clips_from: names(&self.clips_from), ..self.clone() };
        let Ok(Value::Object(mut settings)) = serde_json::to_value(recorded) else { return Map::new() };
        let is_unset = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        settings.retain(|key, value| !UNRECORDED.contains(&key.as_str()) && !is_unset(value));
        settings.insert(ERROR_LIMIT.into(), error_limit.into());
        settings
    }

    /// Reads as many as it can: a key from another version, or one that a hand has spoilt, keeps its default.
    pub(crate) fn from_record(manifest: &Manifest) -> Self {
        let parse = |settings: Map<String, Value>| serde_json::from_value::<Self>(settings.into()).ok();
        let mut settings = manifest.settings.clone();
        settings.retain(|key, value| parse(Map::from_iter([(key.clone(), value.clone())])).is_some());
        parse(settings).unwrap_or_default()
    }

    /// Refuses the options that cannot apply to a finished package which is written in another tool's layout.
    pub(crate) fn require_only_layout_options(&self) -> Result<()> {
        const APPLICABLE: [&str; 9] = [
            "name",
            "layout",
            "mesh-format",
            "position-format",
            "max-error",
            "columns",
            "max-size",
            "power-of-two",
            "compression",
        ];
        let normals = if self.normals == Normals::Packed { Normals::Packed } else { Normals::Texture };
        let usual = Self { normals, ..Self::default() }.to_record(0.0);
        let is_refused =
            |(key, value): &(String, Value)| !APPLICABLE.contains(&key.as_str()) && usual.get(key) != Some(value);
        self.to_record(0.0).into_iter().find(is_refused).map_or(Ok(()), |(key, _)| {
            let cause = format!("the option {key} changes a bake, and this package is already baked");
            Err(Error::options(cause, "drop it, or bake the source with --layout"))
        })
    }
}
