//! The parser's errors, in the words of someone who edits the file.

use serde_saphyr::{Error as Parser, MessageFormatter, UserMessageFormatter};

use crate::{Error, excerpt, suggest};

pub(super) fn explain(error: &Parser) -> Error {
    let error = error.original_error();
    let message: String = UserMessageFormatter.format_message(error).chars().take(200).collect();
    match error {
        Parser::SerdeUnknownField { field, expected, .. } => unknown_key(field, expected),
        Parser::SerdeUnknownVariant { variant, expected, .. } => {
            Error::new(format!("{} is not a choice here", excerpt(variant)), suggest(variant, expected.iter().copied()))
        }
        Parser::SerdeMissingField { field, .. } => Error::new(format!("the key \"{field}\" is missing"), "add it"),
        Parser::DuplicateMappingKey { key, .. } => {
            Error::new(format!("the key {} is given twice", excerpt(key.as_deref().unwrap_or("?"))), "keep one")
        }
        Parser::MultipleDocuments { .. } => Error::new("a second YAML document starts here", "remove the --- line"),
        Parser::NullIntoString { .. } => Error::new("found nothing", "write some text"),
        Parser::Eof { .. } => Error::new("the file has no settings", "check that it was saved"),
        Parser::Unexpected { .. } | Parser::SerdeInvalidType { .. } => Error::new(
            format!("this is the wrong kind of value ({message})"),
            "start each item of a list with a hyphen, and write keys as key: value",
        ),
        // Our own types give their remedy after a semicolon.
        Parser::Message { msg, .. } => {
            let (cause, remedy) = msg.split_once("; ").unwrap_or((msg, "correct the value"));
            Error::new(cause, remedy)
        }
        _ if error.budget_breach().is_some() || matches!(error, Parser::AliasReplayLimitExceeded { .. }) => Error::new(
            "with its aliases expanded the file is over the limit of 250,000 values, 64 levels or 64 MiB",
            "split it, or use fewer aliases",
        ),
        _ => Error::new(
            format!("this is not valid YAML ({message})"),
            "check the indentation and brackets, and put text that has *, \\ or \": \" in single quotes",
        ),
    }
}

/// The parser knows where its own errors are. One that a type raises is better found by its key.
pub(super) fn own_line(error: &Parser) -> Option<usize> {
    let is_of_type = matches!(error.original_error(), Parser::Message { .. } | Parser::SerdeMissingField { .. });
    error.location().filter(|_| !is_of_type).map(|location| location.line() as usize)
}

pub fn unknown_key(key: &str, known: &[&str]) -> Error {
    Error::new(format!("{} is not a key here", excerpt(key)), suggest(key, known.iter().copied()))
}
