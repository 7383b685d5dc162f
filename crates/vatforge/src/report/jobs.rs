//! What a report says about a build or a scatter.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a build did with an asset.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum BuildState {
    /// It was baked and written.
    Built,
    /// Its package was up to date.
    Unchanged,
    /// Verifying found that a build would change its package. The finding `stale` or `orphaned` says why.
    Outdated,
    /// It could not be baked or written. The finding `build-failed` says why.
    Failed,
    /// The recipe no longer makes its package, which is still there.
    Orphaned,
    /// The recipe no longer makes its package, and pruning has removed it.
    Removed,
}

impl fmt::Display for BuildState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// What a scatter placed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ScatterInfo {
    /// How many instances of all variants were placed.
    pub instances: u64,
    /// How many cells hold an instance.
    pub cells: usize,
    /// The most that rounding turned an instance.
    pub max_rotation_degrees: f64,
    /// The most that rounding changed a playback speed.
    pub max_speed_error: f64,
    /// The variants, in the plan's order.
    pub variants: Vec<VariantInfo>,
}

/// One variant of a scatter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct VariantInfo {
    /// Its name in the plan, or else its package's name.
    pub name: String,
    /// How many were placed.
    pub instances: u64,
    /// How many its density and weights asked for, before spacing.
    pub asked: u64,
    /// Its colour on the map, such as `#d55e00`.
    pub color: String,
}
