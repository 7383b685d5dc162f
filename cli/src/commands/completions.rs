use clap::CommandFactory;
use clap_complete::Shell;

use crate::Arguments;
use crate::outcome::{Outcome, Status};
use crate::reporting::print;

#[derive(clap::Args)]
pub struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Outcome {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "vatforge", &mut script);
        print(&String::from_utf8_lossy(&script))?;
        Ok(Status::Done)
    }
}
