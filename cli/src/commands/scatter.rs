use std::path::PathBuf;

use vatforge::ScatterOptions;

use crate::outcome::Outcome;
use crate::render::Detail;
use crate::reporting::Reporting;

#[derive(clap::Args)]
#[command(after_long_help = EXAMPLE)]
pub struct Scatter {
    /// The plan, in YAML
    plan: PathBuf,
    /// The GLB file to write
    #[arg(short, long, value_name = "FILE.glb")]
    output: PathBuf,
    #[command(flatten)]
    options: ScatterOptions,
    #[command(flatten)]
    reporting: Reporting,
}

const EXAMPLE: &str = "A plan, in metres:

  area: {size: [200, 200]}
  variants:
    - package: baked/fan.vat.json
      density: 0.5
      spacing: 0.6

Other keys: cell, seed, height: {map, range}; and in a variant: name, weights, jitter, scale, face, yaw, align, clips,
phase, speed.";

impl Scatter {
    pub fn run(self) -> Outcome {
        let outputs = [&self.options.csv, &self.options.map].into_iter().flatten().map(PathBuf::as_path);
        self.reporting.validate(&outputs.chain([self.plan.as_path()]).collect::<Vec<_>>(), self.options.force)?;
        let asset = vatforge::scatter(&self.plan, &self.output, &self.options)?;
        self.reporting.deliver(&asset.into(), Detail::Summary, self.options.force)
    }
}
