use std::path::PathBuf;

use vatforge::BakeOptions;

use crate::judging::Judging;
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
    /// Then check the written files against the model, as `vatforge check --source` does
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    pub options: BakeOptions,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    reporting: Reporting,
}

impl Bake {
    pub fn run(self) -> Outcome {
        let force = self.options.force;
        let mut inputs = super::inputs(&self.input, &self.options);
        inputs.extend(self.judging.inputs());
        self.reporting.validate(&inputs, force)?;
        let asset = self.judging.run(progress::watched(self.options), self.check, |options, rules| match rules {
            Some(rules) => vatforge::bake_and_check(&self.input, &self.output, options, rules),
            None => vatforge::bake(&self.input, &self.output, options),
        })?;
        self.reporting.deliver(&asset.into(), Detail::Summary, force)
    }
}
