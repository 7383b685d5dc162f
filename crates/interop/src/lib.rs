//! Other tools' VAT layouts, in both directions.
//!
//! [`Export::read`] turns an export into a scene, which is baked like any other. [`write()`] turns what a player plays into
//! an export. Each tool has a module with one `read` and one `write` function; what they share is in `read` and `write`.
//! This crate is internal. The stable API is the `vatforge` crate.

mod axes;
mod clip_list;
mod export;
mod labs3;
mod legacy;
mod metadata;
mod openvat;
mod packing;
mod read;
mod write;
mod writers;

pub use axes::Axes;
pub use export::{Details, Export, Import};
pub use read::{ExportBounds, ExportOptions, Hints};
pub use write::{Layout, Sampled, WriteOptions, Written};
pub use writers::{fits, leftovers, write, write_simulation};
