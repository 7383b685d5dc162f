use std::path::PathBuf;

use vatforge::{ByteSize, Length, Target};

use crate::judging::Judging;
use crate::outcome::Outcome;
use crate::progress;
use crate::render::Detail;
use crate::reporting::Reporting;

#[derive(clap::Args)]
pub struct Check {
    /// Each package's NAME.vat.json, a folder of packages, or a Labs or OpenVAT export
    #[arg(required = true, value_name = "PACKAGE")]
    packages: Vec<PathBuf>,
    /// A file that a package was baked from, or a folder that holds such files. Errors are measured only with it.
    #[arg(long, value_name = "FILE")]
    source: Vec<PathBuf>,
    /// The engine that must be able to load the packages. By default, the one that each was baked for.
    #[arg(long, value_name = "ENGINE", value_enum)]
    target: Option<Target>,
    /// How far a position may be from the source, in play too unless the bake fixed --fps. By default, what the bake allowed.
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    max_error: Option<Length>,
    /// What each package's textures may take on the GPU, as 8MiB.
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true)]
    budget: Option<ByteSize>,
    /// Replace a report file that vatforge did not write, or that was changed since.
    #[arg(long)]
    force: bool,
    /// Threads to use; 0 is one for each core. The results are the same for any number.
    #[arg(long, default_value_t = 0)]
    threads: usize,
    #[command(flatten)]
    export: vatforge::ExportOptions,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    reporting: Reporting,
}

impl Check {
    pub fn run(self) -> Outcome {
        let packages = self.packages.iter().map(vatforge::find_packages).collect::<Result<Vec<_>, _>>()?.concat();
        let given = packages.iter().chain(&self.source).map(PathBuf::as_path);
        self.reporting.validate(&given.chain(self.judging.inputs()).collect::<Vec<_>>(), self.force)?;
        let mut options = self.judging.options()?;
        if let Some(limit) = self.max_error {
            options.limits.set_max_error(limit);
        }
        options.limits.budget = self.budget.or(options.limits.budget);
        (options.target, options.threads, options.monitor) = (self.target, self.threads, progress::monitor());
        options.export = self.export.clone();
        let report = match &packages[..] {
            [package] => vatforge::check(package, &self.source, &options)?.into(),
            _ => vatforge::check_all(&packages, &self.source, &options)?,
        };
        // The progress bar must be gone before anything is printed.
        drop(options);
        let status = self.reporting.deliver(&report, Detail::Summary, self.force)?;
        let mut findings = report.assets.iter().flat_map(|asset| &asset.findings);
        match findings.find(|finding| finding.rule == "cannot-check") {
            Some(first) => Err(format!("{}; {}", first.message, first.fix).into()),
            None => Ok(status),
        }
    }
}
