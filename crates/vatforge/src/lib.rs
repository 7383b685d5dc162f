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
//! | Bake a path, [bytes](Input::bytes) or [arrays](Mesh) | [`bake`], [`bake_and_check`] or [`bake_to_memory`] |
//! | Prove a package against its source | [`check()`] or [`check_all`] |
//! | Learn what a file holds, and what a bake would cost | [`inspect()`] |
//! | Play a package on the CPU | [`Decoder`] or [`sample()`] |
//! | Build a whole project | [`Recipe`] |
//! | Read another tool's export | [`convert`] |
//! | Place a crowd | [`scatter()`] |
//!
//! Nothing here prints. Results come back as an [`Asset`], and bad input as an [`Error`] with its cause and remedy. A
//! [`Monitor`] in the options gets progress, and may cancel.
//!
//! The cargo features `compressed` (Draco and meshopt), `fbx` and `usd` add those readers. `fbx` needs a C compiler.
#![deny(missing_docs)]

mod bake;
mod bone;
mod build;
mod check;
mod decoder;
mod export;
mod find_packages;
mod findings;
mod input;
mod inspect;
mod lods;
mod mesh;
mod motion;
mod open;
mod options;
mod plan;
mod preview;
mod recipe;
mod report;
mod sample;
mod scatter;
mod schema;
mod search;
mod soft;
mod source;
mod store;

pub use bake::{Baked, bake, bake_to_memory};
pub use build::{BuildOptions, BuildState, Shard};
pub use check::{Baseline, CheckOptions, Limits, Waiver, bake_and_check, check, check_all};
pub use decoder::{Decoder, Pose};
pub use export::convert;
pub use find_packages::find_packages;
pub use input::{Input, Mesh};
pub use inspect::inspect;
pub use options::export::{ExportBounds, ExportOptions};
pub use options::{BakeOptions, ClipChoice, ClipEvent, Fps, Normals, RootMotion, Tangents};
pub use preview::preview;
pub use recipe::{Recipe, init};
pub use report::{Asset, ClipInfo, LodInfo, Metrics, PartInfo, Place, Report, TextureInfo, TradeOff, Waived};
pub use sample::{SampleOptions, sample};
pub use scatter::{ScatterInfo, ScatterOptions, VariantInfo, scatter};
pub use schema::Schema;
pub use vatforge_core::{
    ByteSize, Error, ErrorKind, Finding, Length, Monitor, Progress, Result, Rule, Severity, Spelling,
};
pub use vatforge_interop::{Axes as ExportAxes, Layout, MeshFormat};
pub use vatforge_package::manifest::ModeChoice as Mode;
pub use vatforge_package::texture::{Compression, PositionFormat};
pub use vatforge_scene::UpAxis;
pub use vatforge_targets::Target;
