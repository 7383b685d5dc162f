//! The plan as it is typed.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;
use vatforge_core::lenient::{self, Numbers};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PlanFile {
    pub area: AreaFile,
    #[serde(default, deserialize_with = "lenient::number")]
    pub cell: Option<f64>,
    #[serde(default, deserialize_with = "lenient::whole")]
    pub seed: Option<u64>,
    pub height: Option<HeightFile>,
    pub variants: Vec<VariantFile>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AreaFile {
    pub size: Pair,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct HeightFile {
    pub map: String,
    pub range: Pair,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct VariantFile {
    pub package: String,
    pub name: Option<String>,
    #[serde(deserialize_with = "lenient::number")]
    pub density: f64,
    pub weights: Option<String>,
    #[serde(default, deserialize_with = "lenient::number")]
    pub spacing: Option<f64>,
    #[serde(default, deserialize_with = "lenient::number")]
    pub jitter: Option<f64>,
    pub scale: Option<Pair>,
    pub yaw: Option<Pair>,
    pub face: Option<Numbers>,
    #[serde(default, deserialize_with = "number_or_switch")]
    pub align: Option<f64>,
    pub clips: Option<NamedShares>,
    pub phase: Option<Pair>,
    pub speed: Option<Pair>,
    pub parts: Option<Vec<NamedShares>>,
    pub tints: Option<NamedShares>,
}

/// A switch stands for 0 or 1.
fn number_or_switch<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    match Value::deserialize(input)? {
        Value::Bool(is_on) => Ok(Some(is_on.into())),
        other => lenient::number(other).map_err(de::Error::custom),
    }
}

/// Two numbers, or one that stands for both.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Numbers")]
pub(super) struct Pair(pub [f64; 2]);

impl TryFrom<Numbers> for Pair {
    type Error = String;

    fn try_from(Numbers(numbers): Numbers) -> Result<Self, String> {
        match numbers[..] {
            [both] => Ok(Self([both; 2])),
            [first, second] => Ok(Self([first, second])),
            _ => Err(format!("found a list of {}; write a number, or two such as [0.9, 1.1]", numbers.len())),
        }
    }
}

/// Names with their shares, or only names.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct NamedShares(#[serde(deserialize_with = "lenient::list")] Vec<Shares>);

#[derive(Deserialize)]
#[serde(transparent)]
struct Shares(BTreeMap<String, Share>);

#[derive(Deserialize)]
#[serde(transparent)]
struct Share(#[serde(deserialize_with = "lenient::number")] f64);

impl FromStr for Shares {
    type Err = Infallible;

    fn from_str(name: &str) -> Result<Self, Infallible> {
        Ok(Self([(name.to_owned(), Share(1.0))].into()))
    }
}

impl NamedShares {
    pub fn by_name(self) -> impl Iterator<Item = (String, f64)> {
        self.0.into_iter().flat_map(|shares| shares.0).map(|(name, share)| (name, share.0))
    }
}
