//! Turns a scene's vertices into points, and moves the points to any pose.
//!
//! [`Model::new`] welds and orders the points once; each thread then poses them through a [`Deformer`] of its own.
//! Nothing here knows about textures. This crate is internal. The stable API is the `vatforge` crate.

mod attributes;
mod binding;
mod blocks;
mod build;
mod chains;
mod colors;
mod control_point;
mod deformer;
mod deviation;
mod extents;
mod fans;
mod hiding;
mod mesh_pose;
mod model;
mod morph_runs;
mod planes;
mod rig;
mod runs;
mod scalar;
mod settings;
mod shading;
mod simd;
mod skinning;
mod surface;
mod tables;
mod tangents;
mod weld;

pub use binding::Binding;
pub use deformer::{Deformer, Detail};
pub use deviation::Deviation;
pub use extents::Extents;
pub use fearless_simd::Level;
pub use hiding::{Drawing, Side, Switch};
pub use model::Model;
pub use planes::{Gathered, Span, Vectors};
pub use rig::{Joint, Palette, Rig};
pub use settings::Settings;
pub use skinning::Skinning;
pub use weld::{MeshPart, MeshVertex};

#[cfg(test)]
mod tests;
