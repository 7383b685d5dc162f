//! `vatforge build` and its companions, run as a user runs them.

mod casts;
mod changes;
mod checks;
mod clip_files;
mod gates;
#[cfg(unix)]
mod interruptions;
mod keeping;
mod project;
mod recipes;
mod runs;
mod simulations;
mod starting;
