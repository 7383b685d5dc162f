//! The package on disk: manifest, layout, static mesh, texture codecs and the reference decoder.
//!
//! Nothing here knows about sources. `docs/format.md` defines the format.
//! This crate is internal. The stable API is the `vatforge` crate.

mod bone_decoder;
mod decoder;
pub mod fbx;
pub mod half_uv;
mod joint;
mod layout;
pub mod manifest;
mod mesh;
mod mesh_file;
mod meter;
pub mod octahedral;
mod playback;
mod quantize;
pub mod texture;

pub use bone_decoder::{BoneDecoder, JointMatrices};
pub use decoder::{Frame, FrameDecoder, Package, Poser};
pub use joint::JointPose;
pub use layout::{Layout, LayoutLimits, MAX_SIDE};
pub use manifest::Manifest;
pub use mesh::{Primitive, StaticMesh};
pub use meter::Meter;
pub use playback::FrameBlend;
pub use quantize::Quantizer;
