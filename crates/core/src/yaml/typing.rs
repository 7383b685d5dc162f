//! What editors, chat programs and Windows paths do to YAML, named in place of the parser's puzzlement.

use crate::{Error, Result};

const CURLY_QUOTES: [char; 8] = ['“', '”', '„', '‘', '’', '‚', '«', '»'];
const ODD_SPACES: [char; 5] = ['\u{A0}', '\u{200B}', '\u{202F}', '\u{3000}', '\u{FEFF}'];

/// Explains an error on a line, counted from 1. The parser may stop a line before or after the slip.
pub(super) fn slip_near(lines: &[&str], line: usize) -> Option<Error> {
    let at = |line: usize| Some(slip(lines.get(line.checked_sub(1)?)?)?.at(format_args!("line {line}")));
    at(line).or_else(|| at(line + 1)).or_else(|| at(line.saturating_sub(1)))
}

fn slip(line: &str) -> Option<Error> {
    let line = line.split(" #").next().filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'))?;
    let (indent, content) = line.split_at(line.len() - line.trim_start().len());
    let has_odd_space = indent.contains(ODD_SPACES)
        || content.match_indices(ODD_SPACES).any(|(at, _)| at == 0 || content[..at].ends_with([':', '-', ' ']));
    if indent.contains('\t') {
        Some(Error::new("the line is indented with a tab, which YAML forbids", "indent with spaces"))
    } else if has_odd_space {
        Some(odd_space())
    } else if content.starts_with("```") {
        Some(Error::new("the line is a Markdown code fence", "remove it"))
    } else if content.starts_with(['–', '—', '•']) {
        Some(Error::new("the list item starts with a typographic dash or bullet", "type a plain hyphen, -"))
    } else if content.split('"').skip(1).step_by(2).any(|quoted| quoted.replace(r"\\", "").contains('\\')) {
        Some(backslash())
    } else {
        None
    }
}

/// Refuses a key or value that parses, but not as its author meant.
pub(super) fn check_text(text: &str, lines: &[&str], line: usize) -> Result<()> {
    let source = lines.get(line.wrapping_sub(1)).copied().unwrap_or_default();
    let is_quoted = || ['"', '\''].iter().any(|quote| source.contains(&format!("{quote}{text}")));
    // "maps\terrain.png" has a tab in it, and "a\Props" a paragraph separator.
    let is_escape = |letter: char| letter.is_control() || matches!(letter, '\u{A0}' | '\u{2028}' | '\u{2029}');
    let error = if text.starts_with(CURLY_QUOTES) && !is_quoted() {
        Error::new("the text is in typographic quotes, which YAML does not read as quotes", "type plain ones, \" or '")
    } else if text.starts_with(ODD_SPACES) && !is_quoted() {
        odd_space()
    } else if text.contains(is_escape) && slip(source.trim_start()) == Some(backslash()) {
        backslash()
    } else {
        return Ok(());
    };
    Err(error.at(format_args!("line {line}")))
}

/// Whether the text would be a number or a boolean without its quotes.
pub(super) fn is_literal(text: &str) -> bool {
    text.parse::<f64>().is_ok()
        || ["true", "false", "yes", "no", "on", "off"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

fn odd_space() -> Error {
    Error::new("the line has a no-break or invisible space, as text copied from a page does", "retype its spaces")
}

fn backslash() -> Error {
    Error::new("a backslash in double quotes starts an escape", "use forward slashes, single quotes or no quotes")
}
