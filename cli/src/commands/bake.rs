use std::path::PathBuf;

use vatforge::BakeOptions;

use crate::outcome::Outcome;
use crate::progress;
use crate::render::Detail;
use crate::reporting::Reporting;

#[derive(clap::Args)]
pub struct Bake {
    /// The model
    input: PathBuf,
    /// The folder for the package
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    pub options: BakeOptions,
    #[command(flatten)]
    reporting: Reporting,
}

impl Bake {
    pub fn run(self) -> Outcome {
        self.reporting.validate(&super::inputs(&self.input, &self.options))?;
        let asset = vatforge::bake(&self.input, &self.output, &progress::watched(self.options))?;
        self.reporting.deliver(&asset.into(), Detail::Summary)
    }
}
