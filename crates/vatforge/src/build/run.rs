//! Runs a build from end to end.

use std::fs;
use std::path::PathBuf;

use vatforge_core::{ErrorKind, Finding, Result, Rule, Staging, Workers};

use super::job::{Outcome, Share};
use super::options::BuildOptions;
use super::record::{Inputs, Record};
use super::{depfile, schedule, verify};
use crate::bake::{commit, stage};
use crate::check::CheckOptions;
use crate::recipe::{Job, Recipe};
use crate::replace::{BY_BUILD, Placing};
use crate::report::{Asset, BuildState, Report};

impl Recipe {
    /// Bakes and checks the assets that have changed, and reports on all of them in the recipe's order.
    ///
    /// An asset that cannot be built is [`BuildState::Failed`] in the report, and does not stop the others. An error
    /// concerns the whole run, as when a pattern matches nothing or two assets have one name.
    pub fn build(&self, options: &BuildOptions) -> Result<Report> {
        let mut jobs = self.jobs()?;
        // Orphans belong to no shard, so the first takes them.
        let takes_orphans = options.shard.is_none_or(|shard| shard.has(0));
        let mut orphans = if takes_orphans || options.prune { self.orphans(&jobs) } else { Vec::new() };
        let pruned = orphans.iter().filter(|_| options.prune).map(|orphan| orphan.index.clone());
        let replaced: Vec<PathBuf> = jobs.packages().map(Job::manifest).chain(pruned).collect();
        orphans.retain(|_| takes_orphans);
        let in_shard = |(index, job)| options.shard.is_none_or(|shard| shard.has(index)).then_some(job);
        jobs.list = jobs.list.into_iter().enumerate().filter_map(in_shard).collect();

        let workers = Workers::new(options.threads, &options.monitor);
        let recall = |(): &mut (), job: usize| Ok((!options.force).then(|| self.recall(&jobs.list[job])).flatten());
        let recalled = workers.run("comparing", jobs.list.len(), || (), recall)?;
        let pending: Vec<&Job<'_>> =
            jobs.list.iter().zip(&recalled).filter(|pair| pair.1.is_none()).map(|pair| pair.0).collect();
        let mut made =
            schedule::run(&pending, options, |job, share| self.make(job, share, options, &replaced))?.into_iter();
        let mut outcomes: Vec<Outcome> =
            recalled.into_iter().filter_map(|known| known.or_else(|| made.next())).flatten().collect();

        if let Some(path) = &options.depfile {
            depfile::write(path, options, self.path(), &jobs, &outcomes)?;
        }
        for (job, Outcome { asset, .. }) in jobs.packages().zip(&mut outcomes) {
            if is_judged(asset) {
                CheckOptions { baseline: options.baseline.clone(), ..job.entry.check.clone() }.judge(asset);
            }
        }
        let inputs: Vec<_> = outcomes.iter().flat_map(|outcome| &outcome.inputs).collect();
        let orphans: Vec<Asset> = orphans.into_iter().map(|orphan| orphan.settle(options, &inputs)).collect();
        let mut assets: Vec<Asset> = outcomes.into_iter().map(|outcome| outcome.asset).collect();
        // A waiver may be for an asset that was not judged.
        if options.shard.is_none() && assets.iter().all(is_judged) {
            judge_waivers(&jobs.packages().collect::<Vec<_>>(), &mut assets);
        }
        assets.extend(orphans);
        Ok(Report { assets })
    }

    /// The last build's result for each of the job's packages, if nothing has changed since.
    fn recall(&self, job: &Job<'_>) -> Option<Vec<Outcome>> {
        let recall = |package: &Job<'_>| {
            let record = Record::read(package).filter(|record| record.holds(package, self.folder()))?;
            let inputs = record.inputs.paths(self.folder());
            Some(Outcome::new(record.asset, package, BuildState::Unchanged, inputs))
        };
        job.packages().map(recall).collect()
    }

    /// Fails only when it is cancelled. `replaced` are the manifests that this build writes or removes.
    fn make(&self, job: &Job<'_>, share: &Share, options: &BuildOptions, replaced: &[PathBuf]) -> Result<Vec<Outcome>> {
        let made = if options.verify {
            verify::verify(job, share)
        } else {
            self.write(job, share, options.overwrite, replaced)
        };
        made.or_else(|error| {
            if error.kind() == ErrorKind::Cancelled {
                return Err(error);
            }
            let finding = Finding::of_error(Rule::BuildFailed, error.in_file(&job.source));
            let failed = |package| {
                let asset = Asset { findings: vec![finding.clone()], ..Asset::default() };
                Outcome::new(asset, package, BuildState::Failed, job.named_inputs())
            };
            Ok(job.packages().map(failed).collect())
        })
    }

    fn write(&self, job: &Job<'_>, share: &Share, overwrite: bool, replaced: &[PathBuf]) -> Result<Vec<Outcome>> {
        // Hashes come before the bake, so that a file which is saved meanwhile is baked again next time.
        let mut inputs = Inputs::default();
        inputs.add(&job.named_inputs(), self.folder())?;
        let (models, options) = share.load(job)?;
        let read = models.inputs();
        inputs.add(&read, self.folder())?;
        // A bake that fails takes away the folders that it made, which other jobs may be about to use.
        fs::create_dir_all(Record::folder(job)).ok();
        let protected = [&read[..], &job.neighbours].concat();
        let staged = stage(&models, &options, &|| Staging::new(&job.entry.output, &protected))?;
        let layout_files =
            if staged[0].manifest.is_none() { staged[0].staging.hashes().clone() } else { Default::default() };
        let mut placings = Vec::new();
        for (package, source) in job.packages().zip(&models.sources) {
            let record = Record::read(package).filter(|record| record.is_of(self, &job.entry.output) != Some(false));
            placings.push(Placing {
                writer: BY_BUILD,
                may_change_source: record.is_some(),
                recorded: record.map(|record| record.layout_files).unwrap_or_default(),
                replaced,
                ..Placing::new(&source.inputs, overwrite)
            });
        }
        let mut outcomes = Vec::new();
        for ((package, source), baked) in job.packages().zip(&models.sources).zip(commit(staged, &placings)?) {
            let asset = share.check(package, source, baked, &options)?;
            Record::new(package, self, inputs.clone(), layout_files.clone(), &asset)?.write(package)?;
            outcomes.push(Outcome::new(asset, package, BuildState::Built, read.clone()));
        }
        Ok(outcomes)
    }
}

fn is_judged(asset: &Asset) -> bool {
    matches!(asset.build, Some(BuildState::Built | BuildState::Unchanged))
}

/// A waiver in the defaults, or beside a pattern, needs a finding in only one of the assets that have it.
fn judge_waivers(jobs: &[&Job<'_>], assets: &mut [Asset]) {
    let mut seen = Vec::new();
    for (index, job) in jobs.iter().enumerate() {
        for waiver in &job.entry.check.waivers {
            if seen.contains(&waiver) {
                continue;
            }
            seen.push(waiver);
            let holders = jobs.iter().zip(&*assets).filter(|(job, _)| job.entry.check.waivers.contains(waiver));
            if waiver.is_unused(holders.map(|(_, asset)| asset)) {
                assets[index].findings.push(waiver.finding());
                job.entry.check.judge(&mut assets[index]);
            }
        }
    }
}
