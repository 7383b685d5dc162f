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
        let mut rules = self.judging.options()?;
        let mut options = progress::watched(self.options);
        options.limits = rules.limits.clone();
        let asset = if self.check {
            rules.monitor = options.monitor.clone();
            vatforge::bake_and_check(&self.input, &self.output, &options, &rules)?
        } else {
            self.judging.require_no_check()?;
            let mut asset = vatforge::bake(&self.input, &self.output, &options)?;
            rules.judge(&mut asset);
            rules.judge_waivers(std::slice::from_mut(&mut asset));
            asset
        };
        // The progress bar must be gone before anything is printed.
        drop((rules, options));
        self.reporting.deliver(&asset.into(), Detail::Summary, force)
    }
}
