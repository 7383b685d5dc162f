//! Draws a [`Report`] in each of the kinds that `--report` names.

mod brief;
mod scatter;
mod text;
mod units;

use vatforge::Report;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    Text,
    Json,
}

/// How much the text says. The JSON always says everything.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// One line for each asset, for a build.
    Brief,
    Summary,
    /// Also every clip and mesh node.
    Contents,
}

impl Kind {
    pub fn render(self, report: &Report, detail: Detail) -> String {
        match self {
            Self::Text if detail == Detail::Brief => brief::render(report),
            Self::Text => text::render(report, detail),
            Self::Json => json(report),
        }
    }
}

fn json(report: &Report) -> String {
    let json = serde_json::to_string_pretty(report).expect("a report is plain data with string keys");
    // JSON escapes only the first 32 controls, and a terminal obeys more than those.
    let escaped = |letter: char| format!("\\u{:04x}", u32::from(letter));
    replace_controls(&json, |letter| if letter == '\n' { letter.into() } else { escaped(letter) }) + "\n"
}

/// Text from a user's file, made so that a terminal shows it on one line and obeys none of it.
pub fn plain(text: &str) -> String {
    replace_controls(text, |letter| letter.escape_default().collect())
}

fn replace_controls(text: &str, replacement: impl Fn(char) -> String) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        // Line separators and the marks that reverse the direction of text.
        if letter.is_control() || matches!(letter, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}') {
            safe += &replacement(letter);
        } else {
            safe.push(letter);
        }
    }
    safe
}
