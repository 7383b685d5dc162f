//! SARIF 2.1.0, which code-scanning services read.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use vatforge::{Asset, Finding, Report, Rule};

use super::{facts, plain};

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn log(report: &Report) -> Value {
    // GitHub ignores suppressions, and would show a waived finding as an open alert.
    let results = report.assets.iter().flat_map(|asset| {
        asset.findings.iter().filter(|finding| facts::is_alert(finding)).map(move |finding| result(asset, finding))
    });
    let driver = json!({
        "name": "vatforge",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": Rule::all().iter().map(rule).collect::<Vec<_>>(),
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results.collect::<Vec<_>>()}],
    })
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.id(),
        "shortDescription": {"text": rule.summary()},
        "fullDescription": {"text": rule.summary()},
        "help": {"text": rule.page(), "markdown": rule.page()},
        "defaultConfiguration": {"level": rule.severity()},
    })
}

fn result(asset: &Asset, finding: &Finding) -> Value {
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": literal(&format!("{}. Fix: {}", finding.message, finding.fix))},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri(&asset.path)}, "region": {"startLine": 1}}}],
        "occurrenceCount": finding.count.max(1),
    })
}

/// In a message, braces mark an argument and brackets a link.
fn literal(text: &str) -> String {
    plain(text).replace('{', "{{").replace('}', "}}").replace("](", "] (")
}

/// Relative to the working folder where it can be, since that is what a service matches with its repository.
fn uri(path: &str) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let path = Path::new(path).strip_prefix(here).unwrap_or(Path::new(path));
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = utf8_percent_encode(text.trim_start_matches("./"), NOT_IN_A_PATH).to_string();
    if path.is_absolute() { format!("file:///{}", encoded.trim_start_matches('/')) } else { encoded }
}
