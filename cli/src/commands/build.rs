use std::path::PathBuf;

use vatforge::{BuildOptions, BuildState, Recipe};

use crate::outcome::{Outcome, Status};
use crate::progress;
use crate::render::Detail;
use crate::reporting::Reporting;

#[derive(clap::Args)]
pub struct Build {
    /// The recipe, or a folder with a vatforge.yaml
    #[arg(default_value = ".")]
    recipe: PathBuf,
    #[command(flatten)]
    options: BuildOptions,
    #[command(flatten)]
    reporting: Reporting,
}

impl Build {
    pub fn run(mut self) -> Outcome {
        let force = self.options.overwrite;
        let recipe = Recipe::read(&self.recipe)?;
        self.reporting.validate(&recipe.inputs()?.iter().map(PathBuf::as_path).collect::<Vec<_>>(), force)?;
        self.options.monitor = progress::monitor();
        let report = recipe.build(&self.options)?;
        // The progress bar goes with its monitor.
        drop(self.options);

        let status = self.reporting.deliver(&report, Detail::Brief, force)?;
        let in_state = |state| report.assets.iter().filter(move |asset| asset.build == Some(state));
        // Neither a failure nor an outdated package is a matter of taste, so --fail-on silences neither.
        let failures: Vec<_> = in_state(BuildState::Failed).filter_map(|asset| asset.findings.first()).collect();
        match failures[..] {
            [] if in_state(BuildState::Outdated).next().is_some() => Ok(Status::Findings),
            [] => Ok(status),
            [only] => Err(format!("{}; {}", only.message, only.fix).into()),
            [first, ..] => {
                Err(format!("{} assets failed, the first with {}; {}", failures.len(), first.message, first.fix).into())
            }
        }
    }
}
