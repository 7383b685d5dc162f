//! Parts of a file, decoded one by one, for readers that merge or divide maps before they give them a type.
//!
//! Shorthand is accepted: one value stands for a list of one, and a single value for a struct's first field.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};
use serde_saphyr::Spanned;

use super::messages::{self, KEYS, plain};
use super::outline::Outline;
use super::{Yaml, typing};
use crate::{Error, Result};

/// Enough of a key to find its line.
const MAX_KEY_BYTES: usize = 400;

/// One value of a [`Yaml`], which knows its key.
#[derive(Debug, Clone)]
pub struct Value<'a> {
    yaml: &'a Yaml,
    key: String,
    shape: Shape<'a>,
}

#[derive(Debug, Clone)]
enum Shape<'a> {
    Empty,
    /// As it was typed, whether or not it looks like a number.
    Single(&'a str),
    List(&'a [Spanned<Outline>]),
    Map(Entries<'a>),
}

/// The keys and values of a map, in the file's order.
pub type Entries<'a> = Vec<(&'a str, Value<'a>)>;

impl Yaml {
    pub fn root(&self) -> Value<'_> {
        Value::new(self, String::new(), &self.outline, None)
    }
}

impl<'a> Value<'a> {
    fn new(yaml: &'a Yaml, mut key: String, outline: &'a Outline, typed: Option<&'a str>) -> Self {
        key.truncate(key.floor_char_boundary(MAX_KEY_BYTES));
        let dot = if key.is_empty() { "" } else { "." };
        let shape = match outline {
            Outline::Empty => Shape::Empty,
            Outline::Text(text) => Shape::Single(text),
            Outline::Literal(text) => Shape::Single(typed.unwrap_or(text)),
            Outline::List(items) => Shape::List(items),
            Outline::Map(entries) => Shape::Map(
                (entries.iter())
                    .map(|(name, value)| {
                        (name.value.as_str(), Self::of(yaml, format!("{key}{dot}{}", name.value), value))
                    })
                    .collect(),
            ),
        };
        Self { yaml, key, shape }
    }

    fn of(yaml: &'a Yaml, key: String, child: &'a Spanned<Outline>) -> Self {
        let span = child.defined.span();
        let range =
            span.byte_offset().zip(span.byte_len()).map(|(start, length)| start as usize..(start + length) as usize);
        Self::new(yaml, key, &child.value, range.and_then(|range| yaml.text.get(range)))
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.shape, Shape::Empty)
    }

    pub fn is_single(&self) -> bool {
        matches!(self.shape, Shape::Single(_))
    }

    /// Such as `assets[0].fps`.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// A list's items. Nothing is a list of none, and anything else a list of one.
    pub fn items(&self) -> Vec<Self> {
        let item = |(index, item)| Self::of(self.yaml, format!("{}[{index}]", self.key), item);
        match self.shape {
            Shape::Empty => Vec::new(),
            Shape::List(items) => items.iter().enumerate().map(item).collect(),
            _ => vec![self.clone()],
        }
    }

    /// A map's entries. Nothing is a map with none.
    pub fn entries(&self) -> Result<Entries<'a>> {
        self.map_entries().map_err(|fault| self.explain(fault))
    }

    /// The error for this value when its key is not among `known`.
    pub fn unknown_key(&self, key: &str, known: &[&str]) -> Error {
        self.explain(messages::unknown_key(key, known).into())
    }

    /// A map with other entries, in this value's place.
    #[must_use]
    pub fn with_entries(&self, entries: Entries<'a>) -> Self {
        Self { yaml: self.yaml, key: self.key.clone(), shape: Shape::Map(entries) }
    }

    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(self).map_err(|fault| self.explain(fault))
    }

    /// Gives an error this value's file, line and key.
    #[must_use]
    pub fn blame(&self, error: Error) -> Error {
        self.yaml.locate(&self.key, error)
    }

    fn explain(&self, fault: Fault) -> Error {
        let key = fault.key.as_ref().unwrap_or(&self.key);
        match typing::slip_near(&self.yaml.text.lines().collect::<Vec<_>>(), self.yaml.line(key)) {
            Some(slip) => slip.in_file(&self.yaml.file),
            None => self.yaml.locate(key, fault.error),
        }
    }

    fn map_entries(&self) -> Decoded<Entries<'a>> {
        match &self.shape {
            Shape::Empty => Ok(Vec::new()),
            Shape::Map(entries) => Ok(entries.clone()),
            _ => Err(self.wrong(KEYS)),
        }
    }

    fn text(&self, wanted: &str) -> Decoded<&'a str> {
        match self.shape {
            Shape::Single(text) => Ok(text),
            _ => Err(self.wrong(wanted)),
        }
    }

    fn parse<T: FromStr>(&self, kind: &str) -> Decoded<T> {
        let is_finite = |text: &&str| text.parse().is_ok_and(f64::is_finite);
        let number = Some(self.text(plain(kind))?.trim()).filter(is_finite).and_then(|text| text.parse().ok());
        number.ok_or_else(|| self.wrong(plain(kind)))
    }

    fn wrong(&self, wanted: &str) -> Fault {
        messages::wrong(self.yaml.outline.find(&self.key).1, wanted).into()
    }

    /// The innermost value takes the blame.
    fn blamed<T>(&self, decoded: Decoded<T>) -> Decoded<T> {
        decoded.map_err(|fault| Fault { key: fault.key.or_else(|| Some(self.key.clone())), error: fault.error })
    }
}

/// The keys that a struct is read from, with their aliases.
pub fn keys_of<T: DeserializeOwned>() -> &'static [&'static str] {
    struct Spy<'a>(&'a mut &'static [&'static str]);

    impl<'de> Deserializer<'de> for Spy<'_> {
        type Error = Fault;

        fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Decoded<V::Value> {
            Err(de::Error::custom("only the keys were wanted"))
        }

        fn deserialize_struct<V: Visitor<'de>>(self, _: &str, keys: Names, visitor: V) -> Decoded<V::Value> {
            *self.0 = keys;
            self.deserialize_any(visitor)
        }

        serde::forward_to_deserialize_any! {
            bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
            newtype_struct seq tuple tuple_struct map enum identifier ignored_any
        }
    }

    let mut keys: Names = &[];
    T::deserialize(Spy(&mut keys)).ok();
    keys
}

type Names = &'static [&'static str];
type Decoded<T> = std::result::Result<T, Fault>;

/// An error on its way out of serde.
#[derive(Debug)]
pub struct Fault {
    key: Option<String>,
    error: Error,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { key: None, error }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl std::error::Error for Fault {}

impl de::Error for Fault {
    fn custom<T: Display>(message: T) -> Self {
        messages::custom(&message.to_string()).into()
    }

    fn unknown_field(key: &str, known: Names) -> Self {
        messages::unknown_key(key, known).into()
    }

    fn unknown_variant(choice: &str, known: Names) -> Self {
        messages::unknown_choice(choice, known).into()
    }

    fn missing_field(key: &'static str) -> Self {
        messages::missing_key(key).into()
    }
}

macro_rules! numbers {
    ($($deserialize:ident $visit:ident $kind:literal,)*) => {$(
        fn $deserialize<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
            visitor.$visit(self.parse($kind)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for &Value<'_> {
    type Error = Fault;

    numbers! {
        deserialize_u8 visit_u8 "u8", deserialize_u16 visit_u16 "u16", deserialize_u32 visit_u32 "u32",
        deserialize_u64 visit_u64 "u64", deserialize_i32 visit_i32 "i32", deserialize_i64 visit_i64 "i64",
        deserialize_f32 visit_f32 "f32", deserialize_f64 visit_f64 "f64",
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        match self.shape {
            Shape::Empty => visitor.visit_unit(),
            Shape::List(_) => self.deserialize_seq(visitor),
            Shape::Map(_) => self.deserialize_map(visitor),
            Shape::Single(text) => match (text.parse(), text.parse::<f64>(), text.parse()) {
                (Ok(whole), ..) => visitor.visit_u64(whole),
                (_, Ok(number), _) if number.is_finite() => visitor.visit_f64(number),
                (.., Ok(switch)) => visitor.visit_bool(switch),
                _ => visitor.visit_str(text),
            },
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        match self.text(plain("bool"))?.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => visitor.visit_bool(true),
            "false" | "no" | "off" => visitor.visit_bool(false),
            _ => Err(self.wrong(plain("bool"))),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        visitor.visit_str(self.text("a single value")?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        if self.is_empty() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Decoded<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        let is_number = |text: &str| text.trim().parse::<f64>().is_ok();
        let items = match self.shape {
            // A list of fractions as a flag takes it. Without the points, the comma might be a decimal one.
            Shape::Single(text) if text.split(',').all(|part| part.contains('.') && is_number(part)) => {
                text.split(',').map(|part| Value { shape: Shape::Single(part.trim()), ..self.clone() }).collect()
            }
            _ => self.items(),
        };
        visitor.visit_seq(Items(items.into_iter()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Decoded<V::Value> {
        visitor.visit_map(Pairs(self.map_entries()?.into_iter().peekable()))
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, keys: Names, visitor: V) -> Decoded<V::Value> {
        match keys.first() {
            Some(first) if self.is_single() => self.with_entries(vec![(first, self.clone())]).deserialize_map(visitor),
            _ => self.deserialize_map(visitor),
        }
    }

    /// Case does not count, and a switch may be spelt as YAML spells one.
    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, choices: Names, visitor: V) -> Decoded<V::Value> {
        let typed = self.text("a single word")?;
        let word = match typed.trim().to_ascii_lowercase().as_str() {
            "true" | "yes" => "on".to_owned(),
            "false" | "no" => "off".to_owned(),
            word => word.to_owned(),
        };
        visitor.visit_enum(choices.iter().copied().find(|choice| *choice == word).unwrap_or(typed).into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        i8 i16 char bytes byte_buf unit unit_struct tuple tuple_struct identifier ignored_any
    }
}

struct Items<'a>(std::vec::IntoIter<Value<'a>>);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Decoded<Option<S::Value>> {
        self.0.next().map(|item| item.blamed(seed.deserialize(&item))).transpose()
    }
}

struct Pairs<'a>(std::iter::Peekable<std::vec::IntoIter<(&'a str, Value<'a>)>>);

impl<'de> de::MapAccess<'de> for Pairs<'_> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Decoded<Option<S::Value>> {
        self.0.peek().map(|(name, value)| value.blamed(seed.deserialize(name.into_deserializer()))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Decoded<S::Value> {
        let (_, value) = self.0.next().ok_or_else(|| <Fault as de::Error>::custom("a value is missing"))?;
        value.blamed(seed.deserialize(&value))
    }
}
