//! The parser's errors, in the words of someone who edits the file.

use serde_saphyr::{Error as Parser, MessageFormatter, UserMessageFormatter};

use super::outline::Outline;
use crate::{Error, excerpt, suggest};

const LIST: &str = "a list, such as [a, b]";
pub(super) const KEYS: &str = "keys and values, such as {key: value}";

/// `found` is the value at fault, when it is known.
pub(super) fn explain(error: &Parser, found: Option<&Outline>) -> Error {
    let wrong = |wanted: &str| wrong(found, wanted);
    let error = error.original_error();
    match error {
        Parser::SerdeUnknownField { field, expected, .. } => unknown_key(field, expected),
        Parser::SerdeUnknownVariant { variant, expected, .. } => unknown_choice(variant, expected),
        Parser::SerdeMissingField { field, .. } => missing_key(field),
        Parser::DuplicateMappingKey { key, .. } => {
            Error::new(format!("the key {} is given twice", excerpt(key.as_deref().unwrap_or("?"))), "keep one")
        }
        Parser::SerdeInvalidType { expected, .. }
        | Parser::SerdeInvalidValue { expected, .. }
        | Parser::SerdeInvalidLength { expected, .. } => wrong(plain(expected)),
        Parser::InvalidScalar { ty: wanted, .. } | Parser::Unexpected { expected: wanted, .. } => wrong(plain(wanted)),
        Parser::NonFiniteFloat { .. } => wrong("a finite number"),
        Parser::NullIntoString { .. } => wrong("some text"),
        Parser::MultipleDocuments { .. } => Error::new("a second YAML document starts here", "remove the --- line"),
        Parser::Message { msg, .. } => custom(msg),
        _ if error.budget_breach().is_some() || matches!(error, Parser::AliasReplayLimitExceeded { .. }) => Error::new(
            "with its aliases expanded the file is over the limit of 250,000 values, 64 levels or 64 MiB",
            "split it, or use fewer aliases",
        ),
        _ => {
            let message: String = UserMessageFormatter.format_message(error).chars().take(200).collect();
            Error::new(
                format!("this is not valid YAML ({message})"),
                "check the indentation and brackets, and quote text that starts with * or has \": \" in it",
            )
        }
    }
}

pub(super) fn wrong(found: Option<&Outline>, wanted: &str) -> Error {
    let found = found.map_or("something else".to_owned(), Outline::describe);
    Error::new(format!("found {found}"), format!("write {wanted}"))
}

pub(super) fn unknown_key(key: &str, known: &[&str]) -> Error {
    Error::new(format!("{} is not a key here", excerpt(key)), suggest(key, known.iter().copied()))
}

pub(super) fn unknown_choice(choice: &str, known: &[&str]) -> Error {
    Error::new(format!("{} is not a choice here", excerpt(choice)), suggest(choice, known.iter().copied()))
}

pub(super) fn missing_key(key: &str) -> Error {
    Error::new(format!("the key \"{key}\" is missing"), "add it")
}

/// A type's own message, which has its remedy after a semicolon.
pub(super) fn custom(message: &str) -> Error {
    let (cause, remedy) = message.split_once("; ").unwrap_or((message, "correct the value"));
    Error::new(cause, remedy)
}

pub(super) fn plain(wanted: &str) -> &str {
    match wanted {
        "f32" | "f64" | "floating point" => "a number, such as 0.5",
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number that is neither negative nor too large",
        "i8" | "i16" | "i32" | "i64" => "a whole number",
        "bool" | "boolean" => "true or false",
        "sequence start" => LIST,
        "sequence end" => "a shorter list",
        "mapping start" => KEYS,
        _ if wanted.starts_with("struct ") => KEYS,
        _ if wanted.contains("scalar") => "a single value",
        _ => wanted,
    }
}
