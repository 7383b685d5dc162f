//! Reads the numbers in an export's JSON files.

use std::path::Path;

use serde_json::Value;
use vatforge_core::{Context, Error, Result, parse_json, read_file};

pub(crate) const MAX_TEXT_BYTES: u64 = 16 << 20;

pub(crate) fn read_json(path: &Path) -> Result<Value> {
    parse_json(&read_file(path, MAX_TEXT_BYTES)?).in_file(path)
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
