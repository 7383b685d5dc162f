//! A recipe as it is typed.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::LazyLock;
use std::{fmt, iter};

use serde::de::value::MapDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IgnoredAny, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use vatforge_core::{PLURALS, lenient};

use crate::{BakeOptions, Severity, Waiver};

/// What `build` looks for in a folder, and what `init` writes.
pub(super) const FILE_NAMES: [&str; 2] = ["vatforge.yaml", "vatforge.yml"];

/// The types themselves are asked for their keys, so a new option is a key at once.
pub(super) static OWN_KEYS: LazyLock<Map<String, Value>> = LazyLock::new(|| fields(&OwnKeys::default()));
pub(super) static BAKE_KEYS: LazyLock<Map<String, Value>> = LazyLock::new(|| fields(&BakeOptions::default()));

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct RecipeFile {
    pub output: Option<String>,
    pub defaults: Option<Settings>,
    #[serde(deserialize_with = "lenient::list")]
    pub assets: Vec<Settings>,
    #[serde(flatten)]
    pub others: BTreeMap<String, IgnoredAny>,
}

/// The keys of an asset that are not options of a bake.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct OwnKeys {
    /// The model, or a pattern in which `*` and `?` match within a name and `**` matches any folders.
    pub source: Option<String>,
    /// Patterns of files that `source` leaves out. One without a slash is matched with the file's name.
    #[serde(deserialize_with = "lenient::list")]
    pub except: Vec<String>,
    /// The folder for the package. By default, baked.
    pub output: Option<String>,
    /// Whether the package is checked against its source after the bake. By default it is.
    #[serde(deserialize_with = "lenient::switch")]
    pub check: Option<bool>,
    #[serde(deserialize_with = "lenient::switch")]
    pub half_uvs: bool,
    // An empty limit or severity undoes the default's.
    pub limits: BTreeMap<String, Option<String>>,
    pub severities: BTreeMap<String, Option<Severity>>,
    #[serde(deserialize_with = "lenient::list")]
    pub waivers: Vec<Waiver>,
}

/// The keys of an asset or of the defaults, as they were spelled. Each value has been decoded as its option's type, and
/// is kept as JSON so that an asset can be laid over the defaults. That of an empty or unknown key is null.
#[derive(Default)]
pub(super) struct Settings(pub Map<String, Value>);

/// The recipe that a path means: itself, or the one in that folder.
pub(super) fn file_at(path: &Path) -> PathBuf {
    if !path.is_dir() {
        return path.to_owned();
    }
    let [usual, other] = FILE_NAMES.map(|name| if path == Path::new(".") { name.into() } else { path.join(name) });
    if other.exists() && !usual.exists() { other } else { usual }
}

/// A flag that repeats may be spelled in the singular.
pub(super) fn plural(key: &str) -> &str {
    PLURALS.iter().find(|(flag, _)| *flag == key).map_or(key, |(_, plural)| plural)
}

fn fields(options: &impl Serialize) -> Map<String, Value> {
    match serde_json::to_value(options) {
        Ok(Value::Object(fields)) => fields,
        _ => unreachable!("options from a recipe are a struct of text and numbers"),
    }
}

impl FromStr for Settings {
    type Err = Infallible;

    fn from_str(source: &str) -> Result<Self, Infallible> {
        Ok(Self(Map::from_iter([("source".to_owned(), source.into())])))
    }
}

impl<'de> Deserialize<'de> for Settings {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Settings {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("keys and values")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(typed) = map.next_key::<String>()? {
            let value = match plural(&typed) {
                key if OWN_KEYS.contains_key(key) => map.next_value_seed(Field::<OwnKeys>(key, PhantomData))?,
                key if BAKE_KEYS.contains_key(key) => map.next_value_seed(Field::<BakeOptions>(key, PhantomData))?,
                _ => map.next_value::<IgnoredAny>().map(|_| Value::Null)?,
            };
            self.0.insert(typed, value);
        }
        Ok(self)
    }
}

/// Decodes a value as the field of `T` that has this key.
struct Field<'a, T>(&'a str, PhantomData<T>);

impl<'de, T: DeserializeOwned + Serialize> DeserializeSeed<'de> for Field<'_, T> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        input.deserialize_option(self)
    }
}

impl<'de, T: DeserializeOwned + Serialize> Visitor<'de> for Field<'_, T> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value, or none")
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        let options = T::deserialize(MapDeserializer::new(iter::once((self.0, Unread(input)))))?;
        // JSON has only null for a number that is not finite.
        let value = fields(&options).remove(self.0).filter(|value| !value.is_null());
        value.ok_or_else(|| de::Error::custom("the number is not finite; write an ordinary one"))
    }
}

/// Lets serde's map of one entry take its value from the parser.
struct Unread<D>(D);

impl<'de, D: Deserializer<'de>> IntoDeserializer<'de, D::Error> for Unread<D> {
    type Deserializer = D;

    fn into_deserializer(self) -> D {
        self.0
    }
}
