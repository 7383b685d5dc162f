//! Bakes animated models into vertex animation textures (VATs): a static mesh, plus textures from which a vertex shader
//! replays the motion.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let (model, output) = (vatforge_testdata::scout::PATH, folder.path());
//! let mut options = vatforge::BakeOptions::default();
//! options.clips.push("Walk".into());
//! let baked = vatforge::bake(model, output, &options)?;
//! assert!(baked.metrics.max_error < Some(0.001));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Call |
//! | --- | --- |
//! | Bake a path, [bytes](Input::bytes) or arrays of a [`Mesh`] or a [`Simulation`] | [`bake`], [`bake_and_check`] or [`bake_to_memory`] |
//! | Prove a package against its source | [`check()`] or [`check_all`] |
//! | Learn what a file holds, and what a bake would cost | [`inspect()`] or [`inspect_to`] |
//! | Play a package on the CPU | [`Decoder`] or [`sample()`] |
//! | Build a whole project | [`Recipe`] |
//! | Read another tool's export | [`convert`], [`convert_and_check`] |
//! | Place a crowd | [`scatter()`] |
//!
//! Nothing here prints. Results come back as an [`Asset`], and bad input as an [`Error`] with its cause and remedy. A
//! [`Monitor`] in the options gets progress, and may cancel.
//!
//! The cargo features `compressed` (Draco), `fbx` and `usd` add those readers. `fbx` needs a C compiler.
//! The features `recipes`, `scatter` and `preview` are on by default; without them a build is shorter.
#![deny(missing_docs)]
#![cfg_attr(
    not(all(feature = "preview", feature = "recipes")),
    allow(dead_code, unused_imports, reason = "checking and replacing have parts that only these features use")
)]

mod bake;
#[cfg(feature = "recipes")]
mod build;
mod cast;
mod check;
mod clip_files;
mod convert;
mod decoder;
mod find_packages;
mod input;
mod inspect;
mod layout;
mod options;
mod pattern;
#[cfg(feature = "preview")]
mod preview;
#[cfg(feature = "recipes")]
mod recipe;
mod replace;
mod report;
mod report_file;
mod sample;
#[cfg(feature = "scatter")]
mod scatter;
mod schema;
mod simulated_layout;
mod simulation;
mod source;

pub use bake::{Baked, bake, bake_to_memory};
#[cfg(feature = "recipes")]
pub use build::{BuildOptions, Shard};
pub use check::{Baseline, CheckOptions, Waiver, bake_and_check, check, check_all};
pub use convert::{convert, convert_and_check};
pub use decoder::{Decoder, Pose};
pub use find_packages::find_packages;
pub use input::{Input, Mesh, Simulation};
pub use inspect::{InspectDepth, inspect, inspect_to};
pub use options::{BakeOptions, Fps, RootMotion, Tangents};
#[cfg(feature = "preview")]
pub use preview::preview;
#[cfg(feature = "recipes")]
pub use recipe::{Recipe, init};
pub use report::{
    Asset, BuildState, ClipInfo, JointInfo, LodInfo, Metrics, PairingInfo, Report, ScatterInfo, SwitchablePart,
    TextureInfo, VariantInfo, Waived,
};
pub use report_file::ReportFile;
pub use sample::{SampleOptions, sample};
#[cfg(feature = "scatter")]
pub use scatter::{ScatterOptions, scatter};
pub use schema::Schema;
pub use vatforge_bake::settings::Normals;
pub use vatforge_bake::{ClipChoice, ClipEvent, PartInfo, Place, TradeOff};
pub use vatforge_check::Limits;
pub use vatforge_core::{
    ByteSize, Error, ErrorKind, Finding, Length, Monitor, Progress, Result, Rule, Severity, Spelling,
};
pub use vatforge_interop::{Axes as ExportAxes, ExportBounds, ExportOptions, Layout};
pub use vatforge_package::MeshFormat;
pub use vatforge_package::manifest::ModeChoice as Mode;
pub use vatforge_package::texture::{Compression, PositionFormat};
pub use vatforge_scene::UpAxis;
pub use vatforge_scene::simulation::SimulationFrame;
pub use vatforge_targets::Target;
