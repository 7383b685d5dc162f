//! The plan as it is typed.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PlanFile {
    pub area: AreaFile,
    pub cell: Option<f64>,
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
    pub density: f64,
    pub weights: Option<String>,
    pub spacing: Option<f64>,
    pub jitter: Option<f64>,
    pub scale: Option<Pair>,
    pub yaw: Option<Pair>,
    pub face: Option<Vec<f64>>,
    pub align: Option<Amount>,
    pub clips: Option<ClipShares>,
    pub phase: Option<Pair>,
    pub speed: Option<Pair>,
}

/// Two numbers, or one that stands for both.
#[derive(Clone, Copy, Default)]
pub(super) struct Pair(pub [f64; 2]);

/// A number, or a boolean for 0 or 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Amount(pub f64);

/// Names with their shares, or only names.
#[derive(Default)]
pub(super) struct ClipShares(pub BTreeMap<String, f64>);

/// Each of these types is its own visitor.
macro_rules! deserialize_by_shape {
    ($($kind:ty),*) => {$(
        impl<'de> Deserialize<'de> for $kind {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(Self::default())
            }
        }
    )*};
}
deserialize_by_shape!(Pair, Amount, ClipShares);

macro_rules! visit_numbers {
    ($make:expr) => {
        visit_numbers!($make, visit_i64: i64, visit_u64: u64, visit_f64: f64);
    };
    ($make:expr, $($visit:ident: $kind:ty),*) => {$(
        fn $visit<E>(self, number: $kind) -> Result<Self, E> {
            Ok($make(number as f64))
        }
    )*};
}

impl<'de> Visitor<'de> for Pair {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, or two such as [0.9, 1.1]")
    }

    visit_numbers!(|number| Self([number; 2]));

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
        let numbers = Vec::<f64>::deserialize(SeqAccessDeserializer::new(items))?;
        numbers.as_slice().try_into().map(Self).map_err(|_| de::Error::invalid_length(numbers.len(), &self))
    }
}

impl Visitor<'_> for Amount {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number from 0 to 1")
    }

    visit_numbers!(Self);

    fn visit_bool<E>(self, is_on: bool) -> Result<Self, E> {
        Ok(Self(is_on.into()))
    }
}

impl<'de> Visitor<'de> for ClipShares {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("clips with their shares, such as {Cheer: 3, Idle: 1}")
    }

    fn visit_str<E>(self, name: &str) -> Result<Self, E> {
        Ok(Self([(name.to_owned(), 1.0)].into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
        let names = Vec::<String>::deserialize(SeqAccessDeserializer::new(items))?;
        Ok(Self(names.into_iter().map(|name| (name, 1.0)).collect()))
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self, A::Error> {
        BTreeMap::deserialize(MapAccessDeserializer::new(entries)).map(Self)
    }
}
