//! One item of a recipe's `assets`, laid over its `defaults`.

use std::path::PathBuf;

use serde::Deserialize;
use vatforge_core::yaml::{Entries, Value, Yaml, keys_of};
use vatforge_core::{Error, PLURALS, Result, excerpt};

use crate::{BakeOptions, CheckOptions, Waiver};

const SECTIONS: [&str; 3] = ["output", "defaults", "assets"];
/// Flags of `bake` that concern a whole run, so that `build` takes them as flags too.
const RUN_KEYS: [&str; 3] = ["report", "fail-on", "baseline"];
/// An asset adds to the defaults of these, where it replaces any other.
const MERGED_MAPS: [&str; 2] = ["limits", "severities"];

/// The keys of an asset that are not options of a bake or a check.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(crate) struct OwnKeys {
    /// The model, or a pattern in which `*` and `?` match within a name and `**` matches any folders.
    pub source: String,
    /// Patterns of files that `source` leaves out. One without a slash is matched with the file's name.
    #[serde(default)]
    pub except: Vec<String>,
    /// The folder for the package.
    #[serde(default = "default_output")]
    pub output: String,
    /// Whether the package is checked against its source after the bake.
    #[serde(default = "yes")]
    pub check: bool,
}

fn default_output() -> String {
    "baked".into()
}

fn yes() -> bool {
    true
}

#[derive(Debug)]
pub(crate) struct Entry {
    /// Where errors about its sources point.
    pub key: String,
    pub own: OwnKeys,
    pub output: PathBuf,
    pub bake: BakeOptions,
    pub check: CheckOptions,
    /// Everything that decides the files and findings, with paths as they were typed.
    pub settings: String,
}

impl Entry {
    pub fn read(yaml: &Yaml, keys: &Keys, defaults: &Entries<'_>, asset: &Value<'_>) -> Result<Self> {
        let given = if asset.is_single() { vec![("source", asset.clone())] } else { keys.of_asset(asset)? };
        let all = overlay(defaults, &given)?;
        let part = |belongs: &dyn Fn(&str) -> bool| {
            asset.with_entries(all.iter().filter(|(key, _)| belongs(key)).cloned().collect())
        };
        let own: OwnKeys = part(&|key| keys.own.contains(&key)).decode()?;
        let bake: BakeOptions = part(&|key| keys.bake.contains(&key)).decode()?;
        // What both take, a check learns from the package.
        let is_checks = |key: &str| keys.check.contains(&key) && !keys.bake.contains(&key) && key != "waivers";
        let mut check: CheckOptions = part(&is_checks).decode()?;
        let blame = |error: crate::Error| {
            let named = |(key, _): &&(&str, _)| error.option() == Some(flag_of(key));
            let culprit = all.iter().find(named).map_or(asset, |(_, value)| value);
            culprit.blame(Error::new(error.cause, error.remedy))
        };
        bake.validate().and_then(|()| check.validate()).map_err(blame)?;
        if !own.check && check.limits.need_source() {
            let error =
                Error::new("a limit on the error is measured by the check, which is off", "drop `check: false`");
            return Err(find(&all, "limits").unwrap_or(asset).blame(error));
        }
        if bake.layout.is_some() {
            let cause = "--layout writes no manifest, from which a build would know what is up to date";
            return Err(blame(crate::Error::options(
                cause,
                "build the package, and run `vatforge convert --layout` on it",
            )));
        }
        // The asset's own come first, so that their reasons are the ones reported.
        let lists = [&given, defaults].into_iter().filter_map(|entries| find(entries, "waivers"));
        let waivers = lists.take_while(|list| !list.is_empty()).flat_map(Value::items);
        check.waivers = waivers.map(|item| waiver(&item)).collect::<Result<_>>()?;

        let key = find(&all, "source").unwrap_or(asset).key().to_owned();
        let output = yaml.path(&own.output);
        let mut entry = Self { key, output, own, bake, check, settings: String::new() };
        let settings = (BakeOptions { threads: 0, ..entry.bake.clone() }, entry.measurement());
        entry.settings = serde_json::to_string(&settings).expect("options from a recipe are plain text and numbers");
        entry.bake.paths_mut().for_each(|path| *path = yaml.path(&path.to_string_lossy()));
        Ok(entry)
    }

    /// The check, if there is one. Waivers and severities are applied later, so that changing them costs no bake.
    pub fn measurement(&self) -> Option<CheckOptions> {
        self.own.check.then(|| CheckOptions {
            waivers: Vec::new(),
            severities: Default::default(),
            ..self.check.clone()
        })
    }

    /// Roughly what it takes in memory.
    pub fn bytes(&self) -> usize {
        self.settings.len() + serde_json::to_string(&(&self.own.except, &self.check)).map_or(0, |text| text.len())
    }
}

fn flag_of(key: &str) -> &str {
    PLURALS.iter().find(|(_, plural)| *plural == key).map_or(key, |(flag, _)| flag)
}

/// A map, or text as `--waive` takes it.
fn waiver(item: &Value<'_>) -> Result<Waiver> {
    if item.is_single()
        && [".yaml", ".yml", ".json"]
            .iter()
            .any(|end| item.decode::<String>().is_ok_and(|text| text.ends_with(end) && !text.contains([':', '='])))
    {
        return Err(item.blame(Error::new("a recipe does not read waivers from another file", "list them here")));
    }
    let waiver: crate::Result<Waiver> =
        if item.is_single() { item.decode::<String>()?.parse() } else { Ok(item.decode()?) };
    let waiver = waiver.and_then(|waiver| waiver.validate().map(|()| waiver));
    waiver.map_err(|error| item.blame(error))
}

fn find<'e, 'a>(entries: &'e Entries<'a>, wanted: &str) -> Option<&'e Value<'a>> {
    entries.iter().rfind(|(key, _)| *key == wanted).map(|(_, value)| value)
}

/// The last value of each key. An empty one brings back what a bake does by itself.
fn overlay<'a>(defaults: &Entries<'a>, given: &Entries<'a>) -> Result<Entries<'a>> {
    let mut all = Entries::new();
    for (key, value) in defaults.iter().chain(given) {
        let earlier = all.iter().position(|(known, _)| known == key).map(|at| all.remove(at).1);
        match earlier {
            _ if value.is_empty() => {}
            Some(earlier) if MERGED_MAPS.contains(key) => {
                all.push((key, value.with_entries(overlay(&earlier.entries()?, &value.entries()?)?)));
            }
            _ => all.push((key, value.clone())),
        }
    }
    Ok(all)
}

/// Which type each key belongs to. The types themselves are asked, so a new option is a key at once.
pub(crate) struct Keys {
    own: &'static [&'static str],
    bake: &'static [&'static str],
    check: &'static [&'static str],
    all: Vec<&'static str>,
}

impl Keys {
    pub fn new() -> Self {
        let (own, bake, check) = (keys_of::<OwnKeys>(), keys_of::<BakeOptions>(), keys_of::<CheckOptions>());
        let mut all = [own, bake, check].concat();
        all.sort_unstable();
        all.dedup();
        Self { own, bake, check, all }
    }

    pub fn sections<'a>(&self, root: &Value<'a>) -> Result<Entries<'a>> {
        let sections = root.entries()?;
        for (key, value) in sections.iter().filter(|(key, _)| !SECTIONS.contains(key)) {
            if self.all.contains(key) {
                return Err(misplaced(key, value, "indent it under an asset or under \"defaults\""));
            }
            // Compose files and GitLab park their anchors under such keys.
            if !key.starts_with("x-") && !key.starts_with('.') && *key != "$schema" {
                return Err(unknown(key, value, &SECTIONS));
            }
        }
        Ok(sections)
    }

    pub fn defaults<'a>(&self, defaults: &Value<'a>) -> Result<Entries<'a>> {
        let entries = self.of_asset(defaults)?;
        if let Some(source) = find(&entries, "source") {
            return Err(misplaced("source", source, "move it to an item of \"assets\""));
        }
        // A bad default is a mistake even while every asset overrides it.
        let of_bake = entries.iter().filter(|(key, value)| self.bake.contains(key) && !value.is_empty());
        defaults.with_entries(of_bake.cloned().collect()).decode::<BakeOptions>()?;
        Ok(entries)
    }

    fn of_asset<'a>(&self, asset: &Value<'a>) -> Result<Entries<'a>> {
        let mut entries = Entries::new();
        for (typed, value) in asset.entries()? {
            let key = PLURALS.iter().find(|(flag, _)| *flag == typed).map_or(typed, |(_, key)| key);
            if !self.all.contains(&key) {
                return Err(unknown(typed, &value, &self.all));
            }
            if find(&entries, key).is_some() {
                let cause = format!("{} is given twice, in the singular and the plural", excerpt(key));
                return Err(value.blame(Error::new(cause, "keep one")));
            }
            entries.push((key, value));
        }
        Ok(entries)
    }
}

fn unknown(key: &str, value: &Value<'_>, known: &[&str]) -> Error {
    if RUN_KEYS.contains(&key) {
        return misplaced(key, value, &format!("it concerns the whole run, so give `vatforge build` the flag --{key}"));
    }
    value.unknown_key(key, known)
}

fn misplaced(key: &str, value: &Value<'_>, remedy: &str) -> Error {
    value.blame(Error::new(format!("{} is not a key here", excerpt(key)), remedy))
}
