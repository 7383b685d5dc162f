use std::borrow::Cow;

use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Decodes text as editors and shells save it: UTF-8, or UTF-16 with a byte order mark.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    if !is_damaged {
        return Ok(text);
    }
    let line = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().split('\n').count();
    Err(Error::new("the text is neither UTF-8 nor UTF-16", "save the file as UTF-8").at(format_args!("line {line}")))
}

/// Parses JSON text. An error names the field, line and column.
pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let text = decode_text(bytes)?;
    let text = text.trim_end_matches('\0');
    serde_json::from_str(text).map_err(|error| {
        let message: String = error.to_string().chars().take(300).collect();
        let problem = Error::malformed(format!("the JSON is not valid: {message}"));
        // Tracking the path is slow, so only a failed parse is repeated with it.
        match serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_str(text)) {
            Err(tracked) if tracked.path().iter().next().is_some() => problem.at(tracked.path()),
            _ => problem,
        }
    })
}

/// Quotes text from a file for a message, cut to a readable length.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(120) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_encoding_gives_the_same_text() {
        for bytes in [&b"a\xC3\xA9"[..], b"\xEF\xBB\xBFa\xC3\xA9", b"\xFF\xFEa\0\xE9\0", b"\xFE\xFF\0a\0\xE9"] {
            assert_eq!(decode_text(bytes).unwrap(), "aé");
        }
        assert_eq!(decode_text(b"a\nb\xE9").unwrap_err().place.unwrap(), "line 2");
    }

    #[test]
    fn a_json_error_names_the_field() {
        let error = parse_json::<std::collections::BTreeMap<String, Vec<u8>>>(br#"{"a": [1, "x"]}"#).unwrap_err();
        assert_eq!(error.place.unwrap(), "a[1]");
    }
}
