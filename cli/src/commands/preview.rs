use std::path::PathBuf;

use vatforge::{CheckOptions, ExportOptions};

use crate::outcome::Outcome;
use crate::progress;
use crate::render::Detail;
use crate::reporting::Reporting;

#[derive(clap::Args)]
pub struct Preview {
    /// The package's NAME.vat.json, or a Labs or OpenVAT export
    package: PathBuf,
    /// The page to write
    #[arg(short, long, value_name = "PAGE.html")]
    output: PathBuf,
    /// A file that the package was baked from, or a folder that holds them. Adds the error heat map and plot.
    #[arg(long, value_name = "FILE")]
    source: Vec<PathBuf>,
    /// Replace a file that vatforge did not write, or that was changed since.
    #[arg(long)]
    force: bool,
    /// Threads to use; 0 is one for each core. The page is the same for any number.
    #[arg(long, default_value_t = 0)]
    threads: usize,
    #[command(flatten)]
    export: ExportOptions,
    #[command(flatten)]
    reporting: Reporting,
}

impl Preview {
    pub fn run(self) -> Outcome {
        let inputs: Vec<_> = self.source.iter().chain([&self.package]).map(PathBuf::as_path).collect();
        self.reporting.validate(&inputs, self.force)?;
        let mut options = CheckOptions::default();
        (options.export, options.threads, options.monitor) = (self.export, self.threads, progress::monitor());
        options.force = self.force;
        let asset = vatforge::preview(&self.package, &self.output, &self.source, &options)?;
        // The progress bar must be gone before anything is printed.
        drop(options);
        // Now that the page exists, a report's path can be compared with it.
        self.reporting.validate(&[self.output.as_path()], self.force)?;
        self.reporting.deliver(&asset.into(), Detail::Summary, self.force)
    }
}
