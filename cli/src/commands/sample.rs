use std::path::PathBuf;

use vatforge::SampleOptions;

use crate::outcome::{Outcome, Status};

#[derive(clap::Args)]
pub struct Sample {
    /// The package's NAME.vat.json, or a Labs or OpenVAT export
    package: PathBuf,
    /// The GLB file to write
    #[arg(short, long, value_name = "POSE.glb")]
    output: PathBuf,
    #[command(flatten)]
    options: SampleOptions,
}

impl Sample {
    pub fn run(self) -> Outcome {
        vatforge::sample(&self.package, &self.output, &self.options)?;
        Ok(Status::Done)
    }
}
