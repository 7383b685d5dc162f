//! The manifest's note that a package is one of a cast. A player may ignore it.

use serde::{Deserialize, Serialize};
use vatforge_core::{Context, Result};

use super::expect::expect;
use super::{Manifest, Source};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Cast {
    /// The names of the packages that have the same joint texture, the first model's first.
    pub members: Vec<String>,
    /// Which of `sources` holds this package's mesh. The skeleton is always that of the first.
    pub source: usize,
    /// The size of all members together in metres, which the limits of each are shares of.
    pub size: f64,
}

impl Cast {
    /// Follows the first model's name in those of the shared files, so that a bake of that model alone leaves them be.
    pub const SUFFIX: &str = "_cast";
}

impl Manifest {
    /// The source that the mesh came from.
    pub fn model_source(&self) -> Option<&Source> {
        self.sources.get(self.cast.as_ref().map_or(0, |cast| cast.source))
    }

    pub(super) fn validate_cast(&self) -> Result<()> {
        let Some(cast) = &self.cast else { return Ok(()) };
        expect(cast.source < self.sources.len().max(1), "it is not an index into sources").at("cast.source")?;
        expect(cast.size >= 0.0, "it is negative").at("cast.size")
    }
}
