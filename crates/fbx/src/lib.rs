//! Reads the meshes and materials of an FBX file through ufbx, for both sources and packages.
//!
//! Nothing here knows about motion. This crate is internal. The stable API is the `vatforge` crate.

pub mod convert;
pub mod files;
pub mod load;
pub mod maker;
pub mod materials;
pub mod surface;
