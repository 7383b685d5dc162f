use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use vatforge_core::{Error, excerpt};

/// A frame rate, parsed from a number or the word `auto`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Fps {
    /// This many frames a second in every clip.
    Fixed(f64),
    /// In each clip, the fewest frames that keep the error between them within the limit.
    Auto,
}

impl From<f64> for Fps {
    fn from(rate: f64) -> Self {
        Self::Fixed(rate)
    }
}

impl FromStr for Fps {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.trim().eq_ignore_ascii_case("auto") {
            return Ok(Self::Auto);
        }
        text.trim().parse().map(Self::Fixed).map_err(|_| {
            Error::options(format!("{} is not a frame rate", excerpt(text)), "give a number such as 29.97, or auto")
        })
    }
}

impl Serialize for Fps {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Fixed(rate) => serializer.serialize_f64(*rate),
            Self::Auto => serializer.serialize_str("auto"),
        }
    }
}

impl<'de> Deserialize<'de> for Fps {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NumberOrWord)
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Fps {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Fps".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"anyOf": [{"type": "number"}, {"const": "auto"}]})
    }
}

struct NumberOrWord;

impl de::Visitor<'_> for NumberOrWord {
    type Value = Fps;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, or auto")
    }

    fn visit_f64<E>(self, rate: f64) -> Result<Fps, E> {
        Ok(Fps::Fixed(rate))
    }

    fn visit_i64<E>(self, rate: i64) -> Result<Fps, E> {
        Ok(Fps::Fixed(rate as f64))
    }

    fn visit_u64<E>(self, rate: u64) -> Result<Fps, E> {
        Ok(Fps::Fixed(rate as f64))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Fps, E> {
        text.parse().map_err(E::custom)
    }
}
