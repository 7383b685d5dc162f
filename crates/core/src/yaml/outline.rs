//! A document's shape, with the line of each key and item.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{Location, Spanned};

use crate::excerpt;

#[derive(Debug)]
pub(super) enum Outline {
    Empty,
    Text(String),
    /// A number or a boolean.
    Literal(String),
    List(Vec<Spanned<Outline>>),
    Map(Vec<(Spanned<String>, Spanned<Outline>)>),
}

impl Outline {
    /// Follows a key such as `a.b[2]` as far as it exists. Gives the line reached, and the value if that was the end.
    pub fn find(&self, key: &str) -> (usize, Option<&Self>) {
        let (mut line, mut value, mut rest) = (1, self, key);
        while !rest.is_empty() {
            let Some(step) = value.step(rest) else { return (line, None) };
            (line, value, rest) = step;
            rest = rest.strip_prefix('.').unwrap_or(rest);
        }
        (line, Some(value))
    }

    fn step<'k>(&self, key: &'k str) -> Option<(usize, &Self, &'k str)> {
        match self {
            Self::List(items) => {
                let (index, rest) = key.strip_prefix('[')?.split_once(']')?;
                let item = items.get(index.parse::<usize>().ok()?)?;
                Some((item.referenced.line() as usize, &item.value, rest))
            }
            // A name may itself have dots, so the longest one that fits wins.
            Self::Map(entries) => (entries.iter())
                .filter_map(|(name, value)| {
                    Some((name.defined.line() as usize, &value.value, key.strip_prefix(&name.value)?))
                })
                .filter(|(_, _, rest)| rest.is_empty() || rest.starts_with(['.', '[']))
                .min_by_key(|(_, _, rest)| rest.len()),
            _ => None,
        }
    }

    /// Every key and text value, and where it was typed.
    pub fn texts(&self) -> Vec<(&str, Location)> {
        fn within(child: &Spanned<Outline>) -> Vec<(&str, Location)> {
            match &child.value {
                Outline::Text(text) => vec![(text, child.defined)],
                other => other.texts(),
            }
        }
        match self {
            Self::List(items) => items.iter().flat_map(within).collect(),
            Self::Map(entries) => (entries.iter())
                .flat_map(|(name, value)| [(name.value.as_str(), name.defined)].into_iter().chain(within(value)))
                .collect(),
            _ => Vec::new(),
        }
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Empty => "nothing".to_owned(),
            Self::Text(text) => excerpt(text),
            Self::Literal(text) => text.chars().take(40).collect(),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Map(_) => "keys and values".to_owned(),
        }
    }
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

macro_rules! literals {
    ($($visit:ident: $kind:ty),*) => {$(
        fn $visit<E>(self, value: $kind) -> Result<Outline, E> {
            Ok(Outline::Literal(format!("{value:?}")))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Outline;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    literals!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Outline, E> {
        Ok(Outline::Empty)
    }

    fn visit_str<E>(self, text: &str) -> Result<Outline, E> {
        Ok(Outline::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Outline, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Outline::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Outline, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Outline::Map)
    }
}
