//! Reads Houdini's geometry files: `.geo`, `.bgeo` and `.bgeo.sc`.
//!
//! A file is one frame. [`Geometry`] holds it as a [`Detail`], which is Houdini's word for a set of points, primitives
//! and attributes, and unpacks it into [`Piece`]s. Values are as the file has them, so faces run clockwise.
//! This crate is internal. The stable API is the `vatforge` crate.

mod attribute;
mod binary;
mod blosc;
mod detail;
mod geometry;
mod groups;
mod instancing;
mod mesh;
mod pages;
mod pieces;
mod primitives;
mod text;
mod value;

pub use attribute::{Numbers, Owner, Strings};
pub use binary::BINARY_MAGIC;
pub use blosc::BLOSC_MAGIC;
pub use detail::Detail;
pub use geometry::Geometry;
pub use mesh::{FaceKind, Mesh, Values};
pub use pieces::{Contents, Packing, Piece};

/// The most bytes in one file, once it is decompressed.
pub const MAX_BYTES: usize = 2 << 30;
/// The most points, vertices or primitives in one detail.
pub const MAX_ELEMENTS: usize = 48_000_000;
/// The most packed primitives in one file, counting those inside each copy of another.
pub const MAX_PIECES: usize = 1_000_000;
/// How deep packed primitives may be nested.
pub const MAX_NESTING: usize = 24;
