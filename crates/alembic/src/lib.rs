//! Reads Alembic archives in the Ogawa container, a sample at a time.
//!
//! An [`Archive`] is a tree of [`Object`]s. Each has a [`Compound`] of [`Property`]s, which hold the samples.
//! [`Xform`] and [`Shape`] read those properties as transforms and geometry. Values are as the file has them, so faces
//! run clockwise. This crate is internal. The stable API is the `vatforge` crate.

mod archive;
mod attribute;
mod compound;
mod metadata;
mod object;
mod ogawa;
mod property;
mod sampling;
mod shape;
mod xform;

pub use archive::{Archive, HDF5_MAGIC, OGAWA_MAGIC};
pub use attribute::{Attribute, Scope};
pub use compound::Compound;
pub use metadata::Metadata;
pub use object::{Instances, Object, Schema};
pub use property::Property;
pub use shape::{Faces, Shape};
pub use xform::Xform;

/// The most samples of one property.
pub const MAX_SAMPLES: usize = 1_000_000;
/// The most bytes in one sample, or in one list of children.
pub const MAX_BLOCK_BYTES: u64 = 1 << 30;
