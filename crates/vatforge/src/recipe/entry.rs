//! One item of a recipe's `assets`, laid over its `defaults`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;
use vatforge_core::yaml::{Yaml, unknown_key};
use vatforge_core::{Error, Result, Spelling, excerpt};

use super::file::{BAKE_KEYS, OWN_KEYS, OwnKeys, RecipeFile, Settings, plural};
use crate::{BakeOptions, CheckOptions};

/// These flags of `bake` concern a whole run, so `build` takes them as flags too.
const RUN_FLAGS: [&str; 3] = ["report", "fail-on", "baseline"];
/// Every entry has its own copy of the defaults. This is room for 100,000 ordinary ones.
const MAX_SETTINGS_BYTES: usize = 100 << 20;

#[derive(Debug)]
pub(crate) struct Entry {
    /// The key that errors about its sources point to.
    pub key: String,
    pub source: String,
    pub except: Vec<String>,
    pub output: PathBuf,
    pub bake: BakeOptions,
    pub check: CheckOptions,
    is_checked: bool,
    /// Everything that decides the files and findings, with paths as they were typed.
    pub settings: String,
}

pub(super) fn entries(yaml: &Yaml) -> Result<Vec<Entry>> {
    let file = yaml.decode::<Option<RecipeFile>>()?.unwrap_or_default();
    // Compose files and GitLab park their anchors under such keys.
    if let Some(key) =
        file.others.keys().find(|key| !(key.starts_with("x-") || key.starts_with('.') || *key == "$schema"))
    {
        let mut error = unknown(key, &["output", "defaults", "assets"]);
        if is_key(key) {
            error.remedy = "indent it under an asset or under \"defaults\"".into();
        }
        return Err(yaml.locate(key, error));
    }
    // The top level's output is the first default of all.
    let top = Layers { yaml, values: [("output".into(), file.output.into())].into(), places: BTreeMap::new() };
    let defaults = top.with("defaults", file.defaults.unwrap_or_default())?;
    if let Some(place) = defaults.places.get("source") {
        return Err(yaml.locate(place, Error::new("\"source\" is not a key here", "move it to an item of \"assets\"")));
    }
    // An asset adds to the limits, severities and waivers, so a bad default must be blamed before it is merged.
    check_options(&defaults.decode()).map_err(|error| defaults.blame("defaults", error))?;
    if file.assets.is_empty() {
        let error = Error::new("the recipe has no assets", "list them under \"assets\", each as \"- source: FILE\"");
        return Err(yaml.locate("assets", error));
    }
    let mut bytes = 0;
    let read = |(index, asset)| {
        let place = format!("assets[{index}]");
        let layers = defaults.with(&place, asset)?;
        bytes += serde_json::to_string(&layers.values).map_or(0, |text| text.len());
        if bytes > MAX_SETTINGS_BYTES {
            let cause = "with the defaults copied into each asset, the settings are over the limit of 100 MiB";
            return Err(yaml.locate(&place, Error::new(cause, "split the recipe, or use patterns")));
        }
        Entry::new(&layers).map_err(|error| layers.blame(&place, error))
    };
    file.assets.into_iter().enumerate().map(read).collect()
}

/// The settings that hold so far, and where each was last given.
#[derive(Clone)]
struct Layers<'a> {
    yaml: &'a Yaml,
    values: BTreeMap<String, Value>,
    places: BTreeMap<String, String>,
}

impl Layers<'_> {
    /// A key replaces the one below it, but limits, severities and waivers add to theirs.
    fn with(&self, parent: &str, settings: Settings) -> Result<Self> {
        let mut all = self.clone();
        for (typed, mut value) in settings.0 {
            let (key, place) = (plural(&typed), format!("{parent}.{typed}"));
            if !is_key(key) {
                let known: Vec<_> = OWN_KEYS.keys().chain(BAKE_KEYS.keys()).map(String::as_str).collect();
                return Err(self.yaml.locate(&place, unknown(key, &known)));
            }
            if all.places.insert(key.into(), place.clone()).is_some_and(|earlier| earlier.starts_with(parent)) {
                let cause = format!("{} is given twice, in the singular and the plural", excerpt(key));
                return Err(self.yaml.locate(&place, Error::new(cause, "keep one")));
            }
            match (all.values.remove(key), &mut value) {
                (Some(Value::Object(below)), Value::Object(own)) => {
                    *own = below.into_iter().chain(std::mem::take(own)).collect();
                }
                // The asset's own come first, so that their reasons are the ones reported.
                (Some(Value::Array(below)), Value::Array(own)) if key == "waivers" => own.extend(below),
                _ => {}
            }
            all.values.insert(key.into(), value);
        }
        Ok(all)
    }

    fn decode(&self) -> OwnKeys {
        OwnKeys::deserialize(self.given(&OWN_KEYS)).expect("each value was decoded as its field before")
    }

    /// An empty key is left out, which brings back what a bake does by itself.
    fn given(&self, keys: &serde_json::Map<String, Value>) -> Value {
        let given = self.values.iter().filter(|(key, value)| keys.contains_key(*key) && !value.is_null());
        given.map(|(key, value)| (key, value.clone())).collect()
    }

    /// Points an error at the option that it names, or else at `parent`.
    fn blame(&self, parent: &str, error: Error) -> Error {
        let place = error.option().and_then(|option| self.places.get(plural(option)));
        // The keys are written into the words, so that they stay when a front end asks for flags.
        let as_keys = Error::new(Spelling::Key.apply(&error.cause), Spelling::Key.apply(&error.remedy));
        self.yaml.locate(place.map_or(parent, String::as_str), Error { option: error.option, ..as_keys })
    }
}

fn is_key(key: &str) -> bool {
    OWN_KEYS.contains_key(plural(key)) || BAKE_KEYS.contains_key(plural(key))
}

fn unknown(key: &str, known: &[&str]) -> Error {
    let mut error = unknown_key(key, known);
    if RUN_FLAGS.contains(&key) {
        error.remedy = format!("it concerns the whole run, so give it as `vatforge build --{key}`").into();
    }
    error
}

fn check_options(own: &OwnKeys) -> Result<CheckOptions> {
    let severities = own.severities.iter().filter_map(|(rule, severity)| Some((rule.clone(), (*severity)?))).collect();
    let mut check =
        CheckOptions { half_uvs: own.half_uvs, severities, waivers: own.waivers.clone(), ..Default::default() };
    for (rule, limit) in &own.limits {
        limit.iter().try_for_each(|limit| check.limits.set(rule, limit))?;
    }
    check.validate().map(|()| check)
}

impl Entry {
    fn new(layers: &Layers<'_>) -> Result<Self> {
        let own = layers.decode();
        let bake = BakeOptions::deserialize(layers.given(&BAKE_KEYS))
            .map_err(|error| Error::new(format!("a value is out of range ({error})"), "correct it"))?;
        bake.validate()?;
        let check = check_options(&own)?;
        if own.check == Some(false) && check.limits.need_source() {
            return Err(Error::of_option("limit", "on the error need the check, which is off", "drop `check: false`"));
        }
        let mut entry = Self {
            source: own.source.ok_or_else(|| Error::new("the key \"source\" is missing", "add it"))?,
            key: layers.places["source"].clone(),
            except: own.except,
            output: layers.yaml.path(own.output.as_deref().unwrap_or("baked")),
            bake,
            check,
            is_checked: own.check.unwrap_or(true),
            settings: String::new(),
        };
        let settings = (BakeOptions { threads: 0, ..entry.bake.clone() }, entry.measurement());
        entry.settings = serde_json::to_string(&settings).expect("options from a recipe are plain text and numbers");
        entry.bake.paths_mut().for_each(|path| *path = layers.yaml.path(&path.to_string_lossy()));
        Ok(entry)
    }

    /// The check, if there is one. Waivers and severities are applied later, so that changing them costs no bake.
    pub fn measurement(&self) -> Option<CheckOptions> {
        self.is_checked.then(|| CheckOptions {
            waivers: Vec::new(),
            severities: Default::default(),
            ..self.check.clone()
        })
    }
}
