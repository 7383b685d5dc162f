use crate::outcome::{Outcome, Status};
use crate::reporting::print;

#[derive(clap::Args)]
pub struct Schema {
    /// The kind of file
    kind: vatforge::Schema,
}

impl Schema {
    pub fn run(self) -> Outcome {
        print(self.kind.text())?;
        Ok(Status::Done)
    }
}
