use std::path::PathBuf;

use vatforge::BakeOptions;

use crate::outcome::Outcome;
use crate::progress;
use crate::render::Detail;
use crate::reporting::Reporting;

#[derive(clap::Args)]
pub struct Convert {
    /// The folder or any file of a SideFX Labs or OpenVAT export; with --layout, also a package's NAME.vat.json
    export: PathBuf,
    /// The folder for the result
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    options: BakeOptions,
    #[command(flatten)]
    reporting: Reporting,
}

impl Convert {
    pub fn run(self) -> Outcome {
        let force = self.options.force;
        self.reporting.validate(&[&self.export], force)?;
        let asset = vatforge::convert(&self.export, &self.output, &progress::watched(self.options))?;
        self.reporting.deliver(&asset.into(), Detail::Summary, force)
    }
}
