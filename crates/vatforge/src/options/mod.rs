//! What a user can tell a bake. [`BakeOptions`] holds it as it was typed, and `resolve` turns it into each stage's settings.

mod bake;
mod choices;
mod doubts;
mod fps;
pub(crate) mod record;
pub(crate) mod resolve;
pub(crate) mod simulation;
mod target;
mod validate;

pub use self::bake::BakeOptions;
pub use self::choices::{RootMotion, Tangents};
pub use self::fps::Fps;
