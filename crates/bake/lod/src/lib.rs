//! Simplifies a moving mesh without moving any vertex, so that every level plays the same textures, and measures each
//! level in motion. This crate is internal. The stable API is the `vatforge` crate.

mod distance;
mod islands;
mod simplify;
mod sketch;
mod vertex;

pub use distance::SurfaceDistance;
pub use simplify::{Simplifier, cache_order};
pub use sketch::Sketch;
pub use vertex::Vertex;

pub type Triangle = [u32; 3];
