use serde::{Deserialize, Serialize};
use vatforge_core::lenient;

/// One or more of a source's clips, and how to bake them. `"Walk".into()` takes a clip as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct ClipChoice {
    /// Tried as the exact name, then as an index, then as a glob.
    pub name: String,
    /// What the package calls it.
    #[serde(rename = "as", default, skip_serializing_if = "Option::is_none")]
    pub rename: Option<String>,
    /// Where to start, in seconds on the source's timeline.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "lenient::number")]
    pub start: Option<f64>,
    /// Where to end, likewise.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "lenient::number")]
    pub end: Option<f64>,
    /// Whether it loops, whatever its ends look like.
    #[serde(rename = "loop", default, skip_serializing_if = "Option::is_none", deserialize_with = "lenient::switch")]
    pub looping: Option<bool>,
    /// Whether the seam between its last pose and its first is blended away.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "lenient::switch")]
    pub close_loop: Option<bool>,
    /// Its speed over the ground in metres a second, instead of the one that its travel or its planted feet give.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "lenient::number")]
    pub speed: Option<f64>,
    /// Named moments, which the manifest passes on to the game.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<ClipEvent>,
}

/// A named moment in a clip, such as a footstep.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ClipEvent {
    /// Several events may have the same one.
    pub name: String,
    /// Seconds from the start of the baked clip.
    #[serde(deserialize_with = "lenient::number")]
    pub time: f64,
}

impl ClipEvent {
    /// The event `name`, `time` seconds into its clip.
    pub fn new(name: impl Into<String>, time: f64) -> Self {
        Self { name: name.into(), time }
    }
}

impl From<&str> for ClipChoice {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}

impl std::str::FromStr for ClipChoice {
    type Err = std::convert::Infallible;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Ok(name.into())
    }
}
