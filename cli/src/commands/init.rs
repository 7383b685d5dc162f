use std::path::PathBuf;

use crate::outcome::{Outcome, Status};
use crate::render::plain;
use crate::reporting::print;

#[derive(clap::Args)]
pub struct Init {
    /// The recipe to write, or a folder for a vatforge.yaml
    #[arg(default_value = ".")]
    path: PathBuf,
}

impl Init {
    pub fn run(self) -> Outcome {
        let recipe = vatforge::init(&self.path)?;
        print(&format!("Wrote {}. Check its sources, then run `vatforge build`.\n", plain(&recipe.to_string_lossy())))?;
        Ok(Status::Done)
    }
}
