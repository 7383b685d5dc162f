use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use vatforge::{Asset, BakeOptions, Baseline, ByteSize, CheckOptions, Error, Input, Length, Monitor, Result, Spelling};
use vatforge_core::yaml::{self, Fault};

use crate::Failure;

const KEYS: &str = "give an object whose keys are the command line's flags, as {\"fps\": 24}";

#[derive(Debug)]
pub enum Job {
    /// Its options may also have `check`: true, or a check's options.
    Bake {
        source: Input,
        output: PathBuf,
    },
    BakeToMemory {
        source: Input,
    },
    Check {
        package: PathBuf,
        sources: Vec<PathBuf>,
    },
    /// Its options may also have `depth`.
    Inspect {
        path: PathBuf,
    },
}

#[derive(Debug)]
pub struct Done {
    pub asset: Asset,
    /// There are no files here unless the job was a bake to memory.
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Job {
    /// Options are named in errors and findings with `spelling`.
    pub fn run(self, options: &str, monitor: Monitor, spelling: Spelling) -> std::result::Result<Done, Failure> {
        let mut done = self.run_with(options, monitor).map_err(|error| error.spelled(spelling))?;
        respell(&mut done.asset, spelling);
        Ok(done)
    }

    fn run_with(self, options: &str, monitor: Monitor) -> Result<Done> {
        let mut keys: Map<String, Value> = serde_json::from_str(options)
            .map_err(|error| Error::options(format!("the options are not a JSON object: {error}"), KEYS))?;
        keys.retain(|_, value| !value.is_null());
        let bake_options = |keys: Map<String, Value>| {
            let mut options: BakeOptions = decode(keys.into())?;
            options.monitor = monitor.clone();
            Result::Ok(options)
        };
        let check_options = |keys: Value| {
            let mut options = check_options(keys)?;
            options.monitor = monitor.clone();
            Result::Ok(options)
        };
        let asset = match self {
            Self::Bake { source, output } => match keys.remove("check").unwrap_or_default() {
                Value::Null | Value::Bool(false) => vatforge::bake(source, output, &bake_options(keys)?),
                check => {
                    let check = check_options(if check == true { Map::new().into() } else { check })?;
                    vatforge::bake_and_check(source, output, &bake_options(keys)?, &check)
                }
            },
            Self::BakeToMemory { source } => {
                let baked = vatforge::bake_to_memory(source, &bake_options(keys)?)?;
                return Ok(Done { asset: baked.asset, files: baked.files });
            }
            Self::Check { package, sources } => vatforge::check(package, &sources, &check_options(keys.into())?),
            Self::Inspect { path } => {
                let depth = keys.remove("depth").map(decode).transpose()?.unwrap_or_default();
                vatforge::inspect_to(path, &bake_options(keys)?, depth, |_| {})
            }
        };
        Ok(Done { asset: asset?, files: BTreeMap::new() })
    }
}

fn respell(asset: &mut Asset, spelling: Spelling) {
    let waived = asset.waived.iter_mut().map(|waived| &mut waived.finding);
    asset.findings.iter_mut().chain(waived).for_each(|finding| finding.respell(spelling));
    asset.cast.iter_mut().for_each(|member| respell(member, spelling));
}

/// These are flags of `check`, but not keys of a check in a recipe.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct CheckFlags {
    threads: usize,
    baseline: Option<PathBuf>,
    max_error: Option<Length>,
    budget: Option<ByteSize>,
}

fn check_options(mut keys: Value) -> Result<CheckOptions> {
    let mut take = |is_wanted: fn(&str) -> bool| {
        let Some(left) = keys.as_object_mut() else { return Map::new().into() };
        let taken: Map<String, Value>;
        (taken, *left) = std::mem::take(left).into_iter().partition(|(key, _)| is_wanted(key));
        Value::from(taken)
    };
    let export = decode(take(|key| key == "fps" || key.starts_with("export-")))?;
    let flags: CheckFlags = decode(take(|key| matches!(key, "threads" | "baseline" | "max-error" | "budget")))?;
    let mut options: CheckOptions = decode(keys)?;
    options.export = export;
    options.threads = flags.threads;
    options.baseline = flags.baseline.map(Baseline::read).transpose()?;
    if let Some(limit) = flags.max_error {
        options.limits.set_max_error(limit);
    }
    options.limits.budget = flags.budget.or(options.limits.budget);
    Ok(options)
}

/// JSON is YAML, so options get a recipe's shorthand and its messages.
fn decode<T: DeserializeOwned>(keys: Value) -> Result<T> {
    yaml::decode(&keys.to_string()).map_err(|Fault { key, error, .. }| {
        Error::options(format!("{}: {}", if key.is_empty() { "options" } else { &key }, error.cause), error.remedy)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bake(options: &str, spelling: Spelling) -> std::result::Result<Done, Failure> {
        Job::BakeToMemory { source: vatforge_testdata::scout::PATH.into() }.run(options, Monitor::default(), spelling)
    }

    #[test]
    fn the_flags_of_a_check_reach_its_options() {
        let keys =
            serde_json::json!({"fps": 12, "export-frames": 9, "threads": 3, "max-error": "2m", "half-uvs": true});
        let options = check_options(keys).unwrap();
        assert_eq!((options.export.fps, options.export.frames), (Some(12.0), Some(9)));
        assert_eq!((options.threads, options.half_uvs), (3, true));
        assert_eq!(options.limits.position_error, Some(Length::Metres(2.0)));
    }

    #[test]
    fn an_inspection_stops_at_its_depth() {
        let job = Job::Inspect { path: vatforge_testdata::scout::PATH.into() };
        let asset = job.run(r#"{"depth": "clips", "clips": "Walk"}"#, Monitor::default(), Spelling::Key).unwrap().asset;
        assert_eq!((asset.clips.len(), asset.metrics.gpu_bytes), (1, None));
    }

    #[test]
    fn no_caller_is_told_about_a_flag() {
        for (spelling, name) in [(Spelling::Identifier, "`max_size`"), (Spelling::Key, "`max-size`")] {
            assert!(bake(r#"{"max-size": 0}"#, spelling).unwrap_err().message.starts_with(name));
        }
        let findings = |spelling| {
            let options = r#"{"clips": "Walk", "fps": 2, "columns": 1500, "position-format": "png8"}"#;
            serde_json::to_string(&bake(options, spelling).unwrap().asset.findings).unwrap()
        };
        assert!(findings(Spelling::Flag).contains(" --"));
        assert!(!findings(Spelling::Identifier).contains(" --"));
    }
}
