//! Compares an asset's figures with those of an earlier report.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use vatforge_check::Limits;
use vatforge_core::{Context, Finding, Result, Rule, Severity, describe_length, parse_json, read_file};

use crate::report::{Asset, Metrics, Report};

const MAX_REPORT_BYTES: u64 = 1 << 30;
/// A bake and a check round differently, by about this share of an error.
const ROUNDING: f64 = 1e-3;
/// A name or a compressor's version moves the bytes on disk a little.
const FILE_SLACK: f64 = 0.01;

/// The figures of an earlier report. It is cheap to clone.
#[derive(Debug, Clone)]
pub struct Baseline(Arc<Figures>);

#[derive(Debug, Default)]
struct Figures {
    by_path: HashMap<String, Metrics>,
    /// None when several assets have the name.
    by_name: HashMap<String, Option<Metrics>>,
}

/// Only what is compared, so that the rest of a report may be of any version.
#[derive(Deserialize)]
struct Earlier {
    assets: Vec<EarlierAsset>,
}

#[derive(Deserialize)]
struct EarlierAsset {
    path: String,
    #[serde(default)]
    metrics: Metrics,
}

impl From<&Report> for Baseline {
    fn from(report: &Report) -> Self {
        Self::new(report.assets.iter().map(|asset| (asset.path.clone(), asset.metrics.clone())))
    }
}

impl Baseline {
    /// Reads a JSON report.
    pub fn read(file: impl AsRef<Path>) -> Result<Self> {
        let file = file.as_ref();
        let remedy = "give a file that --report json=FILE wrote".into();
        let earlier: Earlier = parse_json(&read_file(file, MAX_REPORT_BYTES)?)
            .map_err(|error| vatforge_core::Error { remedy, ..error })
            .in_file(file)?;
        Ok(Self::new(earlier.assets.into_iter().map(|asset| (asset.path, asset.metrics))))
    }

    fn new(assets: impl Iterator<Item = (String, Metrics)>) -> Self {
        let mut figures = Figures::default();
        for (path, metrics) in assets {
            let path = portable(&path);
            let named = figures.by_name.entry(last_name(&path).into());
            named.and_modify(|known| *known = None).or_insert(Some(metrics.clone()));
            figures.by_path.insert(path, metrics);
        }
        Self(Arc::new(figures))
    }

    fn find(&self, asset: &Asset) -> Option<&Metrics> {
        let path = portable(&asset.path);
        self.0.by_path.get(&path).or_else(|| self.0.by_name.get(last_name(&path))?.as_ref())
    }

    pub(super) fn has_errors_of(&self, asset: &Asset) -> bool {
        self.find(asset).is_some_and(|then| then.max_error.or(then.max_error_between_frames).is_some())
    }

    pub(super) fn compare(&self, asset: &Asset, limits: &Limits) -> Option<Finding> {
        let now = &asset.metrics;
        let Some(then) = self.find(asset) else {
            let fix = "make this run's JSON report the baseline";
            return Some(
                Finding::new(Rule::Baseline, 0, "the baseline does not have this asset", fix)
                    .with_severity(Severity::Note),
            );
        };
        let allowed = limits.baseline.unwrap_or(0.0) / 100.0;
        let grown =
            |name: &str, figure: fn(&Metrics) -> Option<f64>, [share, floor]: [f64; 2], show: fn(f64) -> String| {
                let (then, now) = figure(then).zip(figure(now))?;
                (now > then * (1.0 + allowed.max(share)) + floor)
                    .then(|| format!("{name} from {} to {}", show(then), show(now)))
            };
        let (metres, angle) = ([ROUNDING, 2e-7 * now.size.unwrap_or(1.0)], [ROUNDING, 0.01]);
        let (degrees, bytes) = (|value: f64| format!("{value:.2} degrees"), |value: f64| format!("{value} bytes"));
        let growth = [
            grown("the worst error", |metrics| metrics.max_error, metres, describe_length),
            grown("the error between frames", |metrics| metrics.max_error_between_frames, metres, describe_length),
            grown("the normals' error", |metrics| metrics.max_normal_degrees, angle, degrees),
            grown("the tangents' error", |metrics| metrics.max_tangent_degrees, angle, degrees),
            grown("the size on the GPU", |metrics| Some(metrics.gpu_bytes? as f64), [0.0; 2], bytes),
            grown("the size on disk", |metrics| Some(metrics.file_bytes? as f64), [FILE_SLACK, 0.0], bytes),
        ];
        let growth: Vec<String> = growth.into_iter().flatten().collect();
        let fix = "undo the change, or accept it by making this run's JSON report the baseline";
        let message = format!("grown since the baseline: {}", growth.join("; "));
        (!growth.is_empty()).then(|| Finding::new(Rule::Baseline, growth.len(), message, fix))
    }
}

/// A path as it is spelled on any system.
pub(super) fn portable(path: &str) -> String {
    path.replace('\\', "/").trim_start_matches("./").to_owned()
}

pub(super) fn last_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
