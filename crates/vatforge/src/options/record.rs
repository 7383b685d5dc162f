//! The manifest's `settings`: the options of a bake, under their recipe keys.

use std::path::PathBuf;

use serde_json::{Map, Value};
use vatforge_bake::settings::Normals;
use vatforge_core::{Error, Result, file_name};
use vatforge_package::Manifest;

use super::bake::BakeOptions;
use super::resolve::{DEFAULT_BETWEEN_FRAMES, source_rate};

/// The error limit in metres, whichever way it was given.
pub(crate) const ERROR_LIMIT: &str = "error-limit";

/// Says that `max-error` holds at every instant. Without it, a package promises that error on its frames only.
const HOLDS_IN_PLAY: &str = "max-error-holds-in-play";

/// The degrees that a basis bake was allowed to turn a direction by. It spends them, so a check must allow them too.
pub(crate) const NORMAL_LIMIT: &str = "normal-limit";

const SOURCE_FPS: &str = "source-fps";
const RIGID_PIECES: &str = "rigid-pieces";

/// What a bake found in its source and went by. A check must go by the same, whatever it would find itself.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Found {
    /// The simulation's own rate, which takes the place of the usual one.
    pub fps: Option<f64>,
    /// Whether caches are played as rigid pieces, which turn between their frames instead of cutting the corner.
    pub has_pieces: bool,
}

/// Keys that must not change a package's bytes.
const UNRECORDED: [&str; 1] = ["threads"];

impl BakeOptions {
    pub(crate) fn to_record(&self, error_limit: f64) -> Map<String, Value> {
        // A folder would make the package depend on where it was baked.
        let names = |paths: &[PathBuf]| paths.iter().map(|path| file_name(path).into()).collect();
        let recorded = Self {
            cache: names(&self.cache),
            clips_from: names(&self.clips_from),
            joint_map: self.joint_map.as_ref().map(|path| file_name(path).into()),
            particle_mesh: self.particle_mesh.as_ref().map(|path| file_name(path).into()),
            ..self.clone()
        };
        let Ok(Value::Object(mut settings)) = serde_json::to_value(recorded) else { return Map::new() };
        let is_unset = |value: &Value| value.is_null() || value.as_array().is_some_and(Vec::is_empty);
        settings.retain(|key, value| !UNRECORDED.contains(&key.as_str()) && !is_unset(value));
        if self.resolve().search.is_between_stated && self.limits.between_frames.is_none() {
            settings.insert(HOLDS_IN_PLAY.into(), true.into());
        }
        let found = self.found.unwrap_or_default();
        settings.extend(found.fps.map(|fps| (SOURCE_FPS.into(), fps.into())));
        settings.extend(found.has_pieces.then(|| (RIGID_PIECES.into(), true.into())));
        settings.insert(ERROR_LIMIT.into(), error_limit.into());
        settings
    }

    /// Reads as many as it can: a key from another version, or one that a hand has spoilt, keeps its default.
    pub(crate) fn from_record(manifest: &Manifest) -> Self {
        let parse = |settings: Map<String, Value>| serde_json::from_value::<Self>(settings.into()).ok();
        let mut settings = manifest.settings.clone();
        settings.retain(|key, value| parse(Map::from_iter([(key.clone(), value.clone())])).is_some());
        let mut options = parse(settings).unwrap_or_default();
        options.found = Some(Found {
            fps: manifest.settings.get(SOURCE_FPS).and_then(Value::as_f64).and_then(source_rate),
            has_pieces: manifest.settings.contains_key(RIGID_PIECES),
        });
        options.limits.normal_error = manifest.settings.get(NORMAL_LIMIT).and_then(Value::as_f64);
        if options.resolve().search.is_between_stated && !manifest.settings.contains_key(HOLDS_IN_PLAY) {
            let is_thinned = options.fps.is_some() || options.budget.is_some();
            options.limits.between_frames = options.max_error.filter(|_| is_thinned).or(Some(DEFAULT_BETWEEN_FRAMES));
            options.promises_frames_only = true;
        }
        options
    }

    /// Refuses the options that cannot apply to a finished package which is written in another tool's layout.
    pub(crate) fn require_only_layout_options(&self) -> Result<()> {
        const APPLICABLE: [&str; 10] = [
            "name",
            "layout",
            "mesh-format",
            "position-format",
            "max-error",
            "columns",
            "max-size",
            "power-of-two",
            "compression",
            HOLDS_IN_PLAY,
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
