//! Times whole processes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Job {
    pub command: Command,
    /// A folder to weigh and remove after each run.
    pub output: Option<PathBuf>,
}

/// The run with the median time.
#[derive(Debug, Clone, Copy)]
pub struct Measure {
    pub seconds: f64,
    /// User and system together.
    pub cpu_seconds: f64,
    pub peak_mebibytes: f64,
    pub written_megabytes: f64,
}

impl Measure {
    pub const HEADINGS: &str = "Time | CPU time | Peak memory";

    /// Table cells under [`Self::HEADINGS`].
    pub fn cells(&self) -> String {
        format!("{:.3} s | {:.3} s | {:.0} MiB", self.seconds, self.cpu_seconds, self.peak_mebibytes)
    }
}

/// The jobs take turns, so that a busy moment slows them alike. The first round only warms the caches.
pub fn race(mut jobs: Vec<Job>, runs: usize) -> Result<Vec<Measure>> {
    let mut measures = vec![Vec::new(); jobs.len()];
    for _ in 0..=runs {
        for (job, measures) in jobs.iter_mut().zip(&mut measures) {
            measures.push(measure(job)?);
        }
    }
    let median = |mut measures: Vec<Measure>| {
        measures[1..].sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        measures[1 + runs / 2]
    };
    Ok(measures.into_iter().map(median).collect())
}

fn measure(job: &mut Job) -> Result<Measure> {
    let started = Instant::now();
    let ended = job.command.stdout(Stdio::null()).spawn()?.wait4()?;
    let seconds = started.elapsed().as_secs_f64();
    if !ended.status.success() {
        return Err(format!("{:?} failed: {}", job.command, ended.status).into());
    }
    let written = job.output.as_deref().map_or(Ok(0), weigh_and_remove)?;
    Ok(Measure {
        seconds,
        cpu_seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        peak_mebibytes: ended.rusage.maxrss as f64 / f64::from(1 << 20),
        written_megabytes: written as f64 / 1e6,
    })
}

fn weigh_and_remove(folder: &Path) -> Result<u64> {
    let bytes = fs::read_dir(folder)?.map(|entry| Ok(entry?.metadata()?.len())).sum::<Result<u64>>()?;
    fs::remove_dir_all(folder)?;
    Ok(bytes)
}

/// Runs a command that only prepares a case.
pub fn succeed(command: &mut Command) -> Result<()> {
    let status = command.stdout(Stdio::null()).status().map_err(|error| format!("{command:?}: {error}"))?;
    if status.success() { Ok(()) } else { Err(format!("{command:?} failed: {status}").into()) }
}

/// Prints a table's head from its headings, which are joined by bars.
pub fn print_head(headings: &str) {
    println!("| {headings} |\n|{}", " --- |".repeat(headings.split('|').count()));
}
