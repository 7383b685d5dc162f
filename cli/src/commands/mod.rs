//! One module for each subcommand.

mod bake;
mod build;
mod check;
mod completions;
mod convert;
mod explain;
mod init;
mod inspect;
mod preview;
mod sample;
mod scatter;
mod schema;

use std::path::{Path, PathBuf};

use vatforge::BakeOptions;

use clap::Subcommand;

use crate::outcome::Outcome;

#[derive(Subcommand)]
pub enum Command {
    /// Bake a model into a static mesh, textures and a manifest
    Bake(Box<bake::Bake>),
    /// Decode packages as a GPU would, and hold them against the rules and their sources
    Check(Box<check::Check>),
    /// Say what a rule finds and how to fix it, or list the rules
    Explain(explain::Explain),
    /// Turn a Houdini (SideFX Labs) or OpenVAT export into a package, or into another layout
    Convert(Box<convert::Convert>),
    /// Show what a model or a package holds, and what a bake would cost
    Inspect(Box<inspect::Inspect>),
    /// Write one web page that plays a package offline, with its findings
    Preview(Box<preview::Preview>),
    /// Decode a package at one moment, and write the posed mesh
    Sample(sample::Sample),
    /// Place instances of packages over an area, in cells that stream
    Scatter(scatter::Scatter),
    /// Bake and check the assets of a recipe, and skip those that have not changed
    Build(Box<build::Build>),
    /// Write a commented recipe that lists the models in a folder
    Init(init::Init),
    /// Print the JSON Schema of recipes, manifests or reports
    Schema(schema::Schema),
    /// Print a script that completes commands and flags in a shell
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Self::Bake(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Convert(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Preview(command) => command.run(),
            Self::Sample(command) => command.run(),
            Self::Scatter(command) => command.run(),
            Self::Build(command) => command.run(),
            Self::Init(command) => command.run(),
            Self::Schema(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}

/// The files that a source and its options name.
fn inputs<'a>(source: &'a Path, options: &'a BakeOptions) -> Vec<&'a Path> {
    let others = options.clips_from.iter().chain(&options.cast).chain(&options.cache).chain(&options.joint_map);
    [source].into_iter().chain(others.map(PathBuf::as_path)).collect()
}
