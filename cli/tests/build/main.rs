//! `vatforge build` and its companions, run as a user runs them.

mod changes;
mod checks;
#[cfg(unix)]
mod interruptions;
mod project;
mod recipes;
mod runs;
