//! From a scene and [`Settings`] to a package's mesh, textures and manifest.
//!
//! A [`Plan`] says which points and frames there are. A [`Bake`] searches for the mode, format and frames that suit it,
//! and then writes them or plays them. Each mode is a module of `encoding`.
//! Nothing here knows about reports or engines. This crate is internal. The stable API is the `vatforge` crate.

pub mod attributes;
mod bake;
mod cast;
mod clips;
pub mod colors;
mod encoding;
pub mod findings;
pub mod instants;
mod lods;
mod mesh;
mod motion_findings;
mod parts;
mod plan;
mod search;
pub mod settings;
pub mod simulation;
mod sockets;

pub use bake::{Bake, Proof, Provenance, Written};
pub use cast::CastBake;
pub use clips::{ClipChoice, ClipEvent, Jump, PlannedClip, Stretch, Timeline, find_node, frame_count};
pub use encoding::bind_pose;
pub use mesh::parts_by_material;
pub use parts::section_bounds;
pub use plan::{PartChoice, PartInfo, Place, Plan, SPAN, named_nodes};
pub use search::{TradeOff, WorstInPlay, ladder, passing_rate, trade_offs};
pub use settings::Settings;
pub use sockets::{socket_rest_scale, socket_world};
