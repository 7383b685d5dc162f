//! Runs a build from end to end.

use std::fs;

use vatforge_core::{ErrorKind, Finding, Result, Rule, Staging, Workers};

use super::job::{Outcome, Share};
use super::options::BuildOptions;
use super::record::{Inputs, Record};
use super::{depfile, schedule, verify};
use crate::bake::stage;
use crate::check::CheckOptions;
use crate::recipe::{Job, Recipe};
use crate::report::{Asset, BuildState, Report};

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
        let inputs = record.inputs.paths(self.folder());
        Some(Outcome::new(record.asset, job, BuildState::Unchanged, inputs))
    }

    /// Fails only when it is cancelled.
    fn make(&self, job: &Job<'_>, share: &Share, only_verify: bool) -> Result<Outcome> {
        let made = if only_verify { verify::verify(job, share) } else { self.write(job, share) };
        made.or_else(|error| {
            if error.kind() == ErrorKind::Cancelled {
                return Err(error);
            }
            let findings = vec![Finding::of_error(Rule::BuildFailed, error.in_file(&job.source))];
            Ok(Outcome::new(Asset { findings, ..Asset::default() }, job, BuildState::Failed, job.named_inputs()))
        })
    }

    fn write(&self, job: &Job<'_>, share: &Share) -> Result<Outcome> {
        // Hashes come before the bake, so that a file which is saved meanwhile is baked again next time.
        let mut inputs = Inputs::default();
        inputs.add(&job.named_inputs(), self.folder())?;
        let (source, options) = share.load(job)?;
        inputs.add(&source.inputs, self.folder())?;
        // A bake that fails takes away the folders that it made, which other jobs may be about to use.
        fs::create_dir_all(Record::folder(job)).ok();
        let mut staging = Staging::new(&job.entry.output, &[&source.inputs[..], &job.neighbours].concat());
        let staged = stage(&source, &mut staging, &options)?;
        let layout_files = if staged.manifest.is_none() { staging.hashes().clone() } else { Default::default() };
        let asset = share.check(job, &source, staged.commit(staging)?, &options)?;
        Record::new(job, self.folder(), inputs, layout_files, &asset)?.write(job)?;
        Ok(Outcome::new(asset, job, BuildState::Built, source.inputs))
    }
}
