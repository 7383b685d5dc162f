//! One module for each subcommand.

mod bake;
mod inspect;
mod sample;
mod scatter;

use std::path::{Path, PathBuf};

use vatforge::BakeOptions;

use clap::Subcommand;

use crate::outcome::Outcome;

#[derive(Subcommand)]
pub enum Command {
    /// Bake a model into a static mesh, textures and a manifest
    Bake(Box<bake::Bake>),
    /// Show what a model or a package holds, and what a bake would cost
    Inspect(Box<inspect::Inspect>),
    /// Decode a package at one moment, and write the posed mesh
    Sample(sample::Sample),
    /// Place instances of packages over an area, in cells that stream
    Scatter(scatter::Scatter),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Bake(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Sample(command) => command.run(),
            Self::Scatter(command) => command.run(),
        }
    }
}

/// The files that a source and its options name.
fn inputs<'a>(source: &'a Path, options: &'a BakeOptions) -> Vec<&'a Path> {
    [source].into_iter().chain(options.clips_from.iter().map(PathBuf::as_path)).collect()
}
