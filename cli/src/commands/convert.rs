use std::path::PathBuf;

use vatforge::BakeOptions;

use crate::judging::Judging;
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
    /// Then check the written files against the export, as `vatforge check --source` does
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    options: BakeOptions,
    #[command(flatten)]
    judging: Judging,
    #[command(flatten)]
    reporting: Reporting,
}

impl Convert {
    pub fn run(self) -> Outcome {
        let force = self.options.force;
        let inputs: Vec<_> = [self.export.as_path()].into_iter().chain(self.judging.inputs()).collect();
        self.reporting.validate(&inputs, force)?;
        let asset = self.judging.run(progress::watched(self.options), self.check, |options, rules| match rules {
            Some(rules) => vatforge::convert_and_check(&self.export, &self.output, options, rules),
            None => vatforge::convert(&self.export, &self.output, options),
        })?;
        self.reporting.deliver(&asset.into(), Detail::Summary, force)
    }
}
