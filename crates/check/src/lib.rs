//! Plays a package or an export as a GPU would, and holds the result against the rules and the source.
//!
//! Everything is decoded through a `Player`, so nothing here knows how a mode is stored.
//! This crate is internal. The stable API is the `vatforge` crate.

mod attributes;
mod colors;
mod comparer;
mod errors;
mod examine;
mod images;
mod index_uv;
mod limits;
mod lods;
mod matching;
mod mesh;
mod motion;
mod parts;
mod pass;
mod poses;
mod rates;
mod reference;
mod simulation;
mod simulation_mesh;
mod spans;
mod stale;
mod standards;
mod tally;
mod texels;
mod twins;
mod uv_welds;
mod verdicts;
mod words;

pub use errors::ClipErrors;
pub use examine::{Examined, examine_package, examine_player};
pub use images::{over_budget, too_large};
pub use limits::Limits;
pub use standards::{Original, Standards};
pub use uv_welds::uv_welds;
pub use verdicts::Accuracy;
pub use words::REBAKE;
