//! Draws a [`Report`] in each of the kinds that `--report` names.

mod brief;
mod facts;
mod github;
mod html;
mod junit;
mod markdown;
mod sarif;
mod scatter;
mod text;
mod units;

use vatforge::{Report, Severity};

pub use self::text::contents;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    Text,
    Json,
    Junit,
    Sarif,
    Markdown,
    Github,
    Html,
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
    /// `fail_on` is the least severity that fails the run.
    pub fn render(self, report: &Report, detail: Detail, fail_on: Option<Severity>) -> String {
        match self {
            Self::Text if detail == Detail::Brief => brief::render(report),
            Self::Text => text::render(report, detail),
            Self::Json => json(serde_json::to_string_pretty(report)),
            Self::Junit => junit::render(report, fail_on),
            Self::Sarif => json(serde_json::to_string_pretty(&sarif::log(report))),
            Self::Markdown => markdown::render(report, fail_on),
            Self::Github => github::render(report, fail_on),
            Self::Html => html::render(report, fail_on),
        }
    }
}

fn json(json: serde_json::Result<String>) -> String {
    let json = json.expect("a report is plain data with string keys");
    // JSON escapes only the first 32 controls, and a terminal obeys more than those.
    let escaped = |letter: char| format!("\\u{:04x}", u32::from(letter));
    replace_controls(&json, |letter| if letter == '\n' { letter.into() } else { escaped(letter) }) + "\n"
}

/// Text from a user's file, made so that a terminal shows it on one line and obeys none of it.
pub fn plain(text: &str) -> String {
    replace_controls(text, |letter| letter.escape_default().collect())
}

/// The same for XML and HTML, in an element or an attribute.
fn markup(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    entities.into_iter().fold(plain(text), |text, (letter, entity)| text.replace(letter, entity))
}

fn replace_controls(text: &str, replacement: impl Fn(char) -> String) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        // Line separators the marks that reverse the direction of text, and what XML forbids.
        if letter.is_control()
            || matches!(letter, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FFFE}' | '\u{FFFF}')
        {
            safe += &replacement(letter);
        } else {
            safe.push(letter);
        }
    }
    safe
}
