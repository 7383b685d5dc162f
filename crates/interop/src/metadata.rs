//! Reads the numbers in an export's JSON files.

use std::path::Path;

use jsonc_parser::{ParseOptions, parse_to_serde_value};
use serde_json::Value;
use vatforge_core::{Context, Error, Result, decode_text, read_file};

pub(crate) const MAX_TEXT_BYTES: u64 = 16 << 20;

pub(crate) fn read_json(path: &Path) -> Result<Value> {
    parse_typed(&read_file(path, MAX_TEXT_BYTES)?).in_file(path)
}

/// People type their clips into these files, so comments, stray or missing commas and loose quotes are let through.
fn parse_typed(bytes: &[u8]) -> Result<Value> {
    let text = decode_text(bytes)?;
    let fault = match parse_to_serde_value(text.trim_end_matches('\0'), &ParseOptions::default()) {
        Ok(Value::Null) => "it is empty".to_owned(),
        Ok(document) => return Ok(document),
        Err(error) => error.to_string().chars().take(300).collect(),
    };
    Err(Error::new(format!("the JSON is not valid: {fault}"), "mend it in a text editor, or export it again"))
}

/// Some exporters write numbers as strings.
pub(crate) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number: &f64| number.abs() < 1e12)
}

/// The error for normalized positions whose range no file gives.
pub(crate) fn missing_range(source: &str, example: &str) -> Error {
    let cause = format!("the positions are normalized to 0-1, and {source}");
    Error::new(cause, format!("give the range as --export-bounds={example}"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn slips_of_the_hand_are_read_but_a_broken_file_is_refused() {
        let typed = "\u{FEFF}{ // clips\n 'run': {start: +1 /* first */ \"end\": 9,},\n}";
        assert_eq!(parse_typed(typed.as_bytes()).unwrap(), json!({"run": {"start": 1, "end": 9}}));
        assert!(parse_typed(b"{\n\"run\": }").unwrap_err().cause.contains("line 2"));
        for broken in ["", "{\"run\": 1", &"[".repeat(100_000)] {
            assert!(parse_typed(broken.as_bytes()).is_err());
        }
    }
}
