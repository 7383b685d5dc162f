//! What the C and Python bindings share: jobs whose options are JSON, watched from the caller's thread.

mod failure;
mod job;
mod watch;

pub use failure::Failure;
pub use job::{Done, Job};
pub use watch::watched;
