use std::path::PathBuf;

use vatforge::{Asset, BakeOptions, InspectDepth};

use crate::outcome::Outcome;
use crate::progress::Progress;
use crate::render::{Detail, contents};
use crate::reporting::{Reporting, print};

#[derive(clap::Args)]
pub struct Inspect {
    /// A model, a package's NAME.vat.json, or a Labs or OpenVAT export
    file: PathBuf,
    /// How far to go. Each step takes longer than the one before
    #[arg(long, value_enum, default_value = "table")]
    depth: InspectDepth,
    #[command(flatten)]
    options: BakeOptions,
    #[command(flatten)]
    reporting: Reporting,
}

impl Inspect {
    pub fn run(mut self) -> Outcome {
        let force = self.options.force;
        self.reporting.validate(&super::inputs(&self.file, &self.options), force)?;
        let progress = Progress::new();
        self.options.monitor = progress.monitor();
        let mut printed = Ok(String::new());
        let show = |summary: &Asset| {
            if self.reporting.prints_text() {
                let text = contents(summary);
                printed = progress.pause(|| print(&text)).map(|()| text);
            }
        };
        let asset = vatforge::inspect_to(&self.file, &self.options, self.depth, show)?;
        drop((progress, self.options));
        self.reporting.deliver_rest(&asset.into(), Detail::Contents, force, &printed?)
    }
}
