//! Builds a recipe: finds what has changed, bakes and checks that, and reports on everything.

mod depfile;
mod options;
mod record;
mod schedule;
mod verify;

use std::fs;
use std::path::{Path, PathBuf};

pub use self::options::{BuildOptions, BuildState, Shard};
use self::record::{Inputs, Record};
use crate::bake::bake_source;
use crate::check::check_baked;
use crate::recipe::Job;
use crate::source::Source;
use crate::{Asset, BakeOptions, CheckOptions, Error, ErrorKind, Finding, Monitor, Recipe, Report, Result};
use vatforge_core::{Rule, Workers};

/// What became of one job.
struct Outcome {
    asset: Asset,
    /// Every file that it read, as far as that is known.
    inputs: Vec<PathBuf>,
}

/// What one job may use.
struct Share {
    threads: usize,
    monitor: Monitor,
}

impl Recipe {
    /// Bakes and checks the assets that have changed, and reports on all of them in the recipe's order.
    ///
    /// An asset that cannot be built is [`BuildState::Failed`] in the report, and does not stop the others. An error
    /// concerns the whole run, as when a pattern matches nothing or two assets have one name.
    pub fn build(&self, options: &BuildOptions) -> Result<Report> {
        let mut jobs = self.jobs()?;
        let in_shard = |(index, job)| options.shard.is_none_or(|shard| shard.has(index)).then_some(job);
        jobs.list = jobs.list.into_iter().enumerate().filter_map(in_shard).collect();

        let workers = Workers::new(options.threads, &options.monitor);
        let recall = |(): &mut (), job: usize| Ok((!options.force).then(|| self.recall(&jobs.list[job])).flatten());
        let recalled = workers.run("comparing", jobs.list.len(), || (), recall)?;
        let pending: Vec<&Job<'_>> =
            jobs.list.iter().zip(&recalled).filter(|pair| pair.1.is_none()).map(|pair| pair.0).collect();
        let mut made =
            schedule::run(&pending, options, |job, share| self.make(job, share, options.verify))?.into_iter();
        let mut outcomes: Vec<Outcome> =
            recalled.into_iter().filter_map(|known| known.or_else(|| made.next())).collect();

        if let Some(path) = &options.depfile {
            depfile::write(path, options.depfile_target.as_deref(), self.path(), &jobs, &outcomes)?;
        }
        for (job, Outcome { asset, .. }) in jobs.list.iter().zip(&mut outcomes) {
            if matches!(asset.build, Some(BuildState::Built | BuildState::Unchanged)) {
                CheckOptions { baseline: options.baseline.clone(), ..job.entry.check.clone() }.judge(asset);
            }
        }
        Ok(Report { assets: outcomes.into_iter().map(|outcome| outcome.asset).collect() })
    }

    /// The last build's result, if nothing has changed since.
    fn recall(&self, job: &Job<'_>) -> Option<Outcome> {
        let record = Record::read(job).filter(|record| record.holds(job, self.folder()))?;
        Some(Outcome {
            inputs: record.inputs.paths(self.folder()),
            asset: settled(record.asset, job, BuildState::Unchanged),
        })
    }

    /// Fails only when it is cancelled.
    fn make(&self, job: &Job<'_>, share: &Share, only_verify: bool) -> Result<Outcome> {
        let made = if only_verify { verify::verify(job, share) } else { self.write(job, share) };
        made.or_else(|error| {
            if error.kind() == ErrorKind::Cancelled {
                return Err(error);
            }
            Ok(Outcome { asset: failed(job, &error.in_file(&job.source)), inputs: job.named_inputs() })
        })
    }

    fn write(&self, job: &Job<'_>, share: &Share) -> Result<Outcome> {
        // Hashes come before the bake, so that a file which is saved meanwhile is baked again next time.
        let mut inputs = Inputs::default();
        inputs.add(&job.named_inputs(), self.folder())?;
        let mut source = Source::load(&job.source, &share.for_bake(job))?;
        inputs.add(&source.inputs, self.folder())?;
        let read = source.inputs.clone();
        source.inputs.extend_from_slice(&job.neighbours);
        // A bake that fails takes away the folders that it made, which other jobs may be about to use.
        fs::create_dir_all(Record::folder(job)).ok();
        let asset = bake_and_check(job, &source, &job.entry.output, share)?;
        Record::new(job, self.folder(), inputs, &asset)?.write(job)?;
        Ok(Outcome { asset: settled(asset, job, BuildState::Built), inputs: read })
    }
}

impl Share {
    fn for_bake(&self, job: &Job<'_>) -> BakeOptions {
        let own = &job.entry.bake;
        let threads = if own.threads == 0 { self.threads } else { own.threads };
        BakeOptions { threads, monitor: self.monitor.clone(), ..own.clone() }
    }
}

fn bake_and_check(job: &Job<'_>, source: &Source, output: &Path, share: &Share) -> Result<Asset> {
    let mut bake = share.for_bake(job);
    if source.export.is_some() {
        // It would otherwise take the export's own name, which the recipe could not know.
        bake.name = Some(job.name.clone());
    }
    let baked = bake_source(source, output, &bake)?;
    match job.entry.measurement() {
        Some(check) => check_baked(source, baked, &bake, &CheckOptions { monitor: share.monitor.clone(), ..check }),
        None => Ok(baked),
    }
}

fn settled(asset: Asset, job: &Job<'_>, state: BuildState) -> Asset {
    Asset { path: job.manifest().display().to_string(), build: Some(state), ..asset }
}

fn failed(job: &Job<'_>, error: &Error) -> Asset {
    let findings = vec![Finding::of_error(Rule::BuildFailed, error.clone())];
    settled(Asset { findings, ..Asset::default() }, job, BuildState::Failed)
}
