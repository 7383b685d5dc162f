use vatforge::Rule;

use crate::outcome::{Outcome, Status};
use crate::reporting::print;

#[derive(clap::Args)]
pub struct Explain {
    /// A rule's id, such as position-error
    rule: Option<String>,
}

impl Explain {
    pub fn run(self) -> Outcome {
        let line = |rule: &Rule| format!("{:<21} {:<8} {}\n", rule.id(), rule.severity(), rule.summary());
        print(&match self.rule {
            Some(id) => {
                let rule = Rule::find(&id)?;
                format!("# {} ({} by default)\n\n{}", rule.id(), rule.severity(), rule.page())
            }
            None => Rule::all().iter().map(line).collect(),
        })?;
        Ok(Status::Done)
    }
}
