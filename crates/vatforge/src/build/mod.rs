//! Builds a recipe: finds what has changed, bakes and checks that, and reports on everything.

mod depfile;
mod job;
mod options;
mod orphans;
mod record;
mod run;
mod schedule;
mod verify;

pub use self::options::{BuildOptions, Shard};
