//! Turns a scene's vertices into points, and moves the points to any pose.
//!
//! [`Model::new`] welds and orders the points once; each thread then poses them through a [`Deformer`] of its own.
//! Nothing here knows about textures. This crate is internal. The stable API is the `vatforge` crate.

mod binding;
mod blocks;
mod chains;
mod deformer;
mod fans;
mod mesh_pose;
mod model;
mod morph_runs;
mod motion;
mod planes;
mod rig;
mod runs;
mod scalar;
mod shading;
mod simd;
mod surface;
mod tangents;
mod weld;

pub use binding::{Binding, Deviation, Skinning};
pub use deformer::{Deformer, Detail};
pub use fearless_simd::Level;
pub use model::{Model, Settings};
pub use planes::{Span, Vectors};
pub use rig::{Joint, Palette, Rig};
pub use weld::{MeshPart, MeshVertex};

#[cfg(test)]
mod tests;
