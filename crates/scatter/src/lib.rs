//! Places instances of packages over an area, in cells that stream. `docs/scatter.md` defines the plan and the output.
//!
//! A [`Plan`] is read and checked. Its variants are placed in layers, without regard to cells; a [`Field`] then sorts
//! the places into cells, gives each its pose and playback, and writes the files.
//! This crate is internal. The stable API is the `vatforge` crate.

mod field;
mod instance;
mod layer;
mod look;
mod plan;
mod random;
mod write;

pub use field::{Field, Tally};
pub use instance::Rounding;
pub use plan::{Plan, Variant};
pub use write::{FIELD, Outputs, color_of};
