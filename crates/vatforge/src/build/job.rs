//! What one job of a build may use, and what becomes of it.

use std::path::PathBuf;

use vatforge_core::{Monitor, Result};

use crate::cast::Models;
use crate::check::{CheckOptions, check_baked};
use crate::options::BakeOptions;
use crate::recipe::Job;
use crate::report::{Asset, BuildState};
use crate::source::Source;

pub(super) struct Outcome {
    pub asset: Asset,
    /// Every file that the job read, as far as that is known.
    pub inputs: Vec<PathBuf>,
}

impl Outcome {
    pub fn new(asset: Asset, job: &Job<'_>, state: BuildState, inputs: Vec<PathBuf>) -> Self {
        Self { asset: Asset { path: job.manifest().display().to_string(), build: Some(state), ..asset }, inputs }
    }
}

/// One job's part of the machine.
pub(super) struct Share {
    pub threads: usize,
    pub monitor: Monitor,
}

impl Share {
    pub fn load(&self, job: &Job<'_>) -> Result<(Models, BakeOptions)> {
        let own = job.options();
        let threads = if own.threads == 0 { self.threads } else { own.threads };
        let mut options =
            BakeOptions { threads, monitor: self.monitor.clone(), ..own.held_to(&job.entry.check.limits) };
        let source = Source::load(&job.source, &options)?;
        if source.export.is_some() {
            // It would otherwise take the export's own name, which the recipe could not know.
            options.name = Some(job.name.clone());
        }
        Ok((Models::gather(source, &options)?, options))
    }

    /// Checks the job's files, if its recipe asks for that.
    pub fn check(&self, job: &Job<'_>, source: &Source, baked: Asset, bake: &BakeOptions) -> Result<Asset> {
        match job.entry.measurement() {
            Some(check) => check_baked(source, baked, bake, &CheckOptions { monitor: self.monitor.clone(), ..check }),
            None => Ok(baked),
        }
    }
}
