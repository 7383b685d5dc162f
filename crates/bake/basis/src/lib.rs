//! Low-rank compression of motion, held to the worst point on the worst frame.
//!
//! [`Traits`] puts the points that move alike into clusters. [`fit_offsets`] and [`fit_directions`] then find, for one
//! cluster, a few vectors for each point and their weights on each frame. Every CPU gives the same bits.
//! Nothing here knows about scenes or files. This crate is internal. The stable API is the `vatforge` crate.

mod blocks;
mod clusters;
mod fit;
mod group;

pub use clusters::{MOMENTS, Traits};
pub use fit::{Cluster, Fit, fit_directions, fit_offsets};
