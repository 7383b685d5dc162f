use std::borrow::Cow;

use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Text as editors and shells save it: UTF-8 with or without a byte order mark, or UTF-16.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match bytes {
        [0xFF, 0xFE, rest @ ..] => decode_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => decode_utf16(rest, u16::from_be_bytes),
        [1..=127, 0, ..] => decode_utf16(bytes, u16::from_le_bytes),
        [0, 1..=127, ..] => decode_utf16(bytes, u16::from_be_bytes),
        _ => {
            let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
            str::from_utf8(bytes).map(Cow::Borrowed).map_err(|error| {
                let line = 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count();
                not_unicode().at(format_args!("line {line}"))
            })
        }
    }
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<Cow<'static, str>> {
    let units = bytes.as_chunks().0.iter().copied().map(unit);
    char::decode_utf16(units).collect::<std::result::Result<_, _>>().map(Cow::Owned).map_err(|_| not_unicode())
}

fn not_unicode() -> Error {
    Error::new("the text is neither UTF-8 nor UTF-16", "save the file as UTF-8")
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
        for bytes in
            [&b"a\xC3\xA9"[..], b"\xEF\xBB\xBFa\xC3\xA9", b"\xFF\xFEa\0\xE9\0", b"\xFE\xFF\0a\0\xE9", b"a\0\xE9\0"]
        {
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
