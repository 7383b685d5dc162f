//! Finds lines in a YAML text from the parser's events. Syntax errors are left for the decoder to report.

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use crate::{Error, Result};

const ODD_SPACES: [char; 2] = ['\u{A0}', '\u{200B}'];

/// Refuses text that parses, but not as its author meant.
pub(super) fn refuse_slips(text: &str) -> Result<()> {
    for event in Parser::new_from_str(text) {
        let (event, span) = match event {
            Ok(parsed) => parsed,
            Err(error) => return refuse_unseen_spaces(text, error.marker().line()),
        };
        let Event::Scalar { value, style, .. } = event else { continue };
        // "maps\terrain.png" has a tab in it, and "a\Props" a paragraph separator.
        let has_escape =
            value.contains(|letter: char| letter.is_control() || "\u{A0}\u{2028}\u{2029}".contains(letter));
        let error = match style {
            ScalarStyle::Plain { .. } if value.starts_with(['“', '”', '„', '‘', '’']) => {
                Error::new("the text is in typographic quotes, which YAML does not read as quotes", "type plain ones")
            }
            ScalarStyle::Plain { .. } if value.starts_with(ODD_SPACES) || value.contains(":\u{A0}") => odd_space(),
            ScalarStyle::DoubleQuoted { .. }
                if has_escape && span.slice(text).is_some_and(|typed| typed.contains('\\')) =>
            {
                Error::new("a backslash in double quotes starts an escape", "use forward slashes or single quotes")
            }
            _ => continue,
        };
        return Err(error.at(format_args!("line {}", span.start.line())));
    }
    Ok(())
}

/// A syntax error that comes from a tab or an odd space is reported on the line before, and in words that do not help.
fn refuse_unseen_spaces(text: &str, reported_line: usize) -> Result<()> {
    for (number, line) in (1..).zip(text.lines()).skip(reported_line.saturating_sub(1)).take(2) {
        let error = if line.trim_start_matches(' ').starts_with('\t') {
            Error::new("the line is indented with a tab, which YAML forbids", "indent with spaces")
        } else if line.contains(ODD_SPACES) {
            odd_space()
        } else {
            continue;
        };
        return Err(error.at(format_args!("line {number}")));
    }
    Ok(())
}

fn odd_space() -> Error {
    Error::new("the line has a no-break or invisible space, as text from a web page does", "retype its spaces")
}

/// A list or a map that the parser is inside.
struct Level {
    /// How long the path to it is.
    path_length: usize,
    is_map: bool,
    /// In a map, keys and values both count.
    children_seen: usize,
}

/// The line on which the longest part of a path such as `a.b[2]` starts.
pub(super) fn line_of(text: &str, key: &str) -> usize {
    let wanted = if key.starts_with('[') { key.to_owned() } else { format!(".{key}") };
    let (mut levels, mut path) = (Vec::<Level>::new(), String::new());
    let (mut matched, mut line) = (0, 1);
    for (event, span) in Parser::new_from_str(text).map_while(|event| event.ok()) {
        let (name, is_map) = match &event {
            Event::Scalar { value, .. } => (&**value, None),
            Event::Alias { .. } => ("", None),
            Event::SequenceStart { .. } => ("", Some(false)),
            Event::MappingStart { .. } => ("", Some(true)),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                levels.pop();
                continue;
            }
            _ => continue,
        };
        if let Some(level) = levels.last_mut() {
            if !level.is_map || level.children_seen % 2 == 0 {
                path.truncate(level.path_length);
                path += &if level.is_map { format!(".{name}") } else { format!("[{}]", level.children_seen) };
            }
            level.children_seen += 1;
        }
        let is_parent = |rest: &str| rest.is_empty() || rest.starts_with(['.', '[']);
        if path.len() > matched && wanted.strip_prefix(&path).is_some_and(is_parent) {
            (matched, line) = (path.len(), span.start.line());
        }
        levels.extend(is_map.map(|is_map| Level { path_length: path.len(), is_map, children_seen: 0 }));
    }
    line
}
