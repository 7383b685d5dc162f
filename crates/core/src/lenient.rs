//! Functions for serde's `deserialize_with` that take values as people type them: a number or a switch in quotes, and
//! one item where a list is expected.

use std::fmt::{self, Display};
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserialize, DeserializeOwned, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::excerpt;

pub fn number<'de, D: Deserializer<'de>, T: DeserializeOwned>(input: D) -> Result<T, D::Error> {
    unquoted(Value::deserialize(input)?, "a number, such as 0.5").map_err(Error::custom)
}

pub fn whole<'de, D: Deserializer<'de>, T: DeserializeOwned>(input: D) -> Result<T, D::Error> {
    unquoted(Value::deserialize(input)?, "a whole number that is in range").map_err(Error::custom)
}

pub fn switch<'de, D: Deserializer<'de>, T: DeserializeOwned>(input: D) -> Result<T, D::Error> {
    unquoted(Value::deserialize(input)?, "true or false").map_err(Error::custom)
}

/// A name, which may be typed as a number, as an index is.
pub fn text<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(input)? {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text)),
        Value::Number(number) => Ok(Some(number.to_string())),
        other => Err(Error::custom(format!("found {}; write one name", excerpt(&other.to_string())))),
    }
}

fn unquoted<T: DeserializeOwned>(typed: Value, wanted: &str) -> Result<T, String> {
    let meant = typed.as_str().and_then(|text| match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true.into()),
        "false" | "no" | "off" => Some(false.into()),
        text => text.parse::<u64>().map(Value::from).ok().or(text.parse().map(Value::Number).ok()),
    });
    T::deserialize(meant.as_ref().unwrap_or(&typed))
        .map_err(|_| format!("found {}; write {wanted}", typed.to_string().chars().take(120).collect::<String>()))
}

/// Takes a list, or one item alone. An item is a map, or a single value in the form that its flag takes.
pub fn list<'de, D: Deserializer<'de>, T>(input: D) -> Result<Vec<T>, D::Error>
where
    T: Deserialize<'de> + FromStr<Err: Display>,
{
    input.deserialize_any(Items(PhantomData))
}

pub fn numbers<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<f64>, D::Error> {
    Numbers::deserialize(input).map(|numbers| numbers.0)
}

/// A list of numbers, one alone, or fractions with commas between them, as a flag takes them.
#[derive(Debug, Clone)]
pub struct Numbers(pub Vec<f64>);

impl<'de> Deserialize<'de> for Numbers {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let texts: Vec<String> = list(input)?;
        // Without the points, a comma might be a decimal one.
        let parts = texts.iter().flat_map(|text| match text.split(',').all(|part| part.contains('.')) {
            true => text.split(',').collect(),
            false => vec![text.as_str()],
        });
        let parse = |part: &str| {
            let number = part.trim().parse().ok().filter(|number: &f64| number.is_finite());
            number.ok_or_else(|| Error::custom(format!("found {}; write a number, such as 0.5", excerpt(part))))
        };
        parts.map(parse).collect::<Result<_, _>>().map(Self)
    }
}

struct Items<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de> + FromStr<Err: Display>> DeserializeSeed<'de> for Items<T> {
    type Value = Vec<T>;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Vec<T>, D::Error> {
        list(input)
    }
}

macro_rules! visit_as_text {
    ($($visit:ident: $kind:ty),*) => {$(
        fn $visit<E: Error>(self, value: $kind) -> Result<Vec<T>, E> {
            self.visit_str(&format!("{value:?}"))
        }
    )*};
}

impl<'de, T: Deserialize<'de> + FromStr<Err: Display>> Visitor<'de> for Items<T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("one value, or a list")
    }

    visit_as_text!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Vec<T>, E> {
        Ok(Vec::new())
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Vec<T>, E> {
        Ok(vec![text.parse().map_err(E::custom)?])
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Vec<T>, A::Error> {
        Ok(vec![T::deserialize(MapAccessDeserializer::new(map))?])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
        let mut all = Vec::new();
        while let Some(item) = items.next_element_seed(Self(PhantomData))? {
            all.extend(item);
        }
        Ok(all)
    }
}
