use std::path::PathBuf;

use vatforge::BakeOptions;

use crate::outcome::Outcome;
use crate::progress;
use crate::render::Detail;
use crate::reporting::Reporting;

#[derive(clap::Args)]
pub struct Inspect {
    /// A model, a package's NAME.vat.json, or a Labs or OpenVAT export
    file: PathBuf,
    #[command(flatten)]
    options: BakeOptions,
    #[command(flatten)]
    reporting: Reporting,
}

impl Inspect {
    pub fn run(self) -> Outcome {
        let force = self.options.force;
        self.reporting.validate(&super::inputs(&self.file, &self.options), force)?;
        let asset = vatforge::inspect(&self.file, &progress::watched(self.options))?;
        self.reporting.deliver(&asset.into(), Detail::Contents, force)
    }
}
