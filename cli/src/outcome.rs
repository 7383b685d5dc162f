//! How a command ends.

/// The process's exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Done = 0,
    Findings = 1,
    Failed = 2,
}

/// An error is printed as one line, and is [`Status::Failed`].
pub type Outcome<T = Status> = Result<T, Box<dyn std::error::Error>>;
