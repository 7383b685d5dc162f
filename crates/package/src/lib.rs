//! The package on disk: manifest, layout, static mesh, texture codecs and the reference player.
//!
//! Nothing here knows about sources. `docs/format.md` defines the format.
//! This crate is internal. The stable API is the `vatforge` crate.

pub mod basis;
pub mod fbx;
pub mod half_uv;
mod joint;
mod joint_codec;
mod kernels;
mod layout;
pub mod manifest;
mod mesh;
mod mesh_file;
pub mod octahedral;
mod package;
pub mod play;
mod playback;
mod quantize;
pub mod texture;
pub mod word;

pub use joint::JointPose;
pub use joint_codec::JointCodec;
pub use kernels::Kernels;
pub use layout::{Layout, LayoutLimits, MAX_SIDE, SAFE_SIDE};
pub use manifest::Manifest;
pub use mesh::{Primitive, StaticMesh};
pub use mesh_file::MeshFormat;
pub use package::Package;
pub use playback::FrameBlend;
pub use quantize::Quantizer;
