use std::path::{Path, PathBuf};

use vatforge::{ByteSize, Length, Target};

use crate::judging::Judging;
use crate::outcome::Outcome;
use crate::progress;
use crate::render::Detail;
use crate::reporting::Reporting;

const MANIFEST_SUFFIX: &str = ".vat.json";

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
    /// How far a position may be from the source. By default, what the bake allowed.
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true)]
    max_error: Option<Length>,
    /// What each package's textures may take on the GPU, as 8MiB.
    #[arg(long, value_name = "SIZE", allow_hyphen_values = true)]
    budget: Option<ByteSize>,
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
        let packages = self.packages.iter().flat_map(|path| manifests(path)).collect::<Vec<_>>();
        let given = packages.iter().chain(&self.source).map(PathBuf::as_path);
        self.reporting.validate(&given.chain(self.judging.inputs()).collect::<Vec<_>>())?;
        let mut options = self.judging.options()?;
        options.limits.position_error = self.max_error.or(options.limits.position_error);
        options.limits.budget = self.budget.or(options.limits.budget);
        (options.target, options.threads, options.monitor) = (self.target, self.threads, progress::monitor());
        options.export = self.export.clone();
        let report = match &packages[..] {
            [package] => vatforge::check(package, &self.source, &options)?.into(),
            _ => vatforge::check_all(&packages, &self.source, &options)?,
        };
        // The progress bar must be gone before anything is printed.
        drop(options);
        let status = self.reporting.deliver(&report, Detail::Summary)?;
        let mut findings = report.assets.iter().flat_map(|asset| &asset.findings);
        match findings.find(|finding| finding.rule == "cannot-check") {
            Some(first) => Err(format!("{}; {}", first.message, first.fix).into()),
            None => Ok(status),
        }
    }
}

/// The path itself, unless it is a folder with packages at any depth.
fn manifests(path: &Path) -> Vec<PathBuf> {
    let (mut found, mut folders) = (Vec::new(), vec![path.to_owned()]);
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.extend((!name.starts_with('.')).then(|| entry.path()));
            } else if name.ends_with(MANIFEST_SUFFIX) {
                found.push(entry.path());
            }
        }
    }
    found.sort();
    if found.is_empty() { vec![path.to_owned()] } else { found }
}
