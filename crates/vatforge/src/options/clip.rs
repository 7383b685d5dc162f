use serde::{Deserialize, Serialize};

/// One or more of a source's clips, and how to bake them. `"Walk".into()` takes a clip as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct ClipChoice {
    /// Tried as the exact name, then as an index, then as a glob.
    pub name: String,
    /// What the package calls it.
    #[serde(rename = "as", default, skip_serializing_if = "Option::is_none")]
    pub rename: Option<String>,
    /// Where to start, in seconds on the source's timeline.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<f64>,
    /// Where to end, likewise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub end: Option<f64>,
    /// Whether it loops, whatever its ends look like.
    #[serde(rename = "loop", default, skip_serializing_if = "Option::is_none")]
    pub looping: Option<bool>,
}

impl From<&str> for ClipChoice {
    fn from(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }
}
