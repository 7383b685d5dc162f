//! The glTF container and its accessors, read with checks and written.
//!
//! [`Document`] opens a .gltf or .glb and reads its accessors; [`GlbBuilder`] writes a .glb; [`Appearance`] carries
//! materials and images from one to the other untouched. This crate is internal. The stable API is the `vatforge` crate.

mod accessor;
mod appearance;
mod builder;
mod compression;
mod container;
mod document;
mod images;
pub mod json;
mod mesh;
mod variants;

pub use appearance::Appearance;
pub use builder::{Component, GlbBuilder, Target};
pub use compression::COMPRESSION_EXTENSIONS;
pub use container::refuse_placeholder;
pub use document::{Document, SideFile};
pub use images::{DroppedImages, Image};
pub use mesh::{Custom, Vertices};
pub use variants::{VARIANTS_EXTENSION, Variants};
