//! Makes a text layer ready for `openusd`, whose grammar is narrower than Pixar's and which recurses without a limit.

use vatforge_core::{Error, Result};

const MOST_NESTING: usize = 1000;

/// Gives the text with every line where it was. The library cannot parse most splines, so `keep_spline` takes each one's
/// text and gives a ticket, which goes back in as the time of a single knot.
pub(super) fn prepare(bytes: &[u8], mut keep_spline: impl FnMut(&str) -> usize) -> Result<String> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    // Houdini's layers have the second header until they are saved.
    if !text.starts_with("#usda") && !text.starts_with("#sdf") {
        return Err(Error::new("this is not a USD file", "export it again as .usdc, .usda or .usdz"));
    }
    // The library takes a header with anything after the version for a comment. Later versions only add syntax.
    let header = text.find(['\r', '\n']).unwrap_or(text.len());
    let mut edited = Edited { text: &text, out: "#usda 1.0".into(), copied: header };
    let (bytes, mut at, mut depth) = (text.as_bytes(), header, 0usize);
    // Where the spline that is being passed over opens, and at what depth.
    let mut spline = None;
    while let Some(&byte) = bytes.get(at) {
        let mut next = at + 1;
        match byte {
            b'(' | b'[' | b'{' if depth == MOST_NESTING => {
                return Err(Error::malformed(format!("brackets nest more than {MOST_NESTING} deep")));
            }
            b'(' | b'[' | b'{' => {
                if byte == b'{' && spline.is_none() && names_spline(&text[..at]) {
                    spline = Some((at, depth));
                }
                depth += 1;
            }
            b')' | b']' | b'}' => {
                depth = depth.saturating_sub(1);
                if let Some((start, _)) = spline.take_if(|(_, outside)| *outside == depth) {
                    let body = &text[start + 1..at];
                    let lines = "\n".repeat(body.matches('\n').count());
                    edited.replace(start + 1, at, &format!(" {} : 0 {lines}", keep_spline(body)));
                }
            }
            b'.' if spline.is_none() => {
                let [before, after] = [at - 1, next].map(|at| bytes.get(at).copied().unwrap_or(b' '));
                if after.is_ascii_digit() && !before.is_ascii_digit() {
                    edited.replace(at, next, "0.");
                } else if before.is_ascii_digit() && !after.is_ascii_alphanumeric() {
                    edited.replace(at, next, ".0");
                }
            }
            b'i' if spline.is_none() && text[at..].starts_with("inactiveIds") => {
                // The library refuses an edit of a list that it does not know, so the two words become one name.
                let before = text[..at].trim_end_matches([' ', '\t']);
                if before.len() < at && ["add", "append", "prepend", "delete"].iter().any(|edit| before.ends_with(edit))
                {
                    edited.replace(before.len().max(edited.copied), at, "_");
                }
            }
            b'"' | b'\'' | b'@' | b'<' | b'#' | b'/' => {
                next = at + quoted_length(&text[at..]);
                if spline.is_none() && text[at..].starts_with("//") {
                    edited.replace(at, next, "");
                }
            }
            _ => {}
        }
        at = next;
    }
    edited.replace(text.len(), text.len(), "");
    Ok(edited.out)
}

struct Edited<'a> {
    text: &'a str,
    out: String,
    /// The text before here is already in `out`.
    copied: usize,
}

impl Edited<'_> {
    fn replace(&mut self, start: usize, end: usize, with: &str) {
        self.out.push_str(&self.text[self.copied..start]);
        self.out.push_str(with);
        self.copied = end;
    }
}

fn names_spline(before: &str) -> bool {
    let name = before.trim_end().strip_suffix('=').and_then(|name| name.trim_end().strip_suffix("spline"));
    name.is_some_and(|name| name.trim_end().ends_with('.'))
}

/// The length of the string, path or comment that `text` starts with. It is 1 for anything else.
pub(super) fn quoted_length(text: &str) -> usize {
    const PAIRS: [(&str, &str); 8] = [
        ("\"\"\"", "\"\"\""),
        ("'''", "'''"),
        ("@@@", "@@@"),
        ("/*", "*/"),
        ("\"", "\""),
        ("'", "'"),
        ("@", "@"),
        ("<", ">"),
    ];
    if text.starts_with('#') || text.starts_with("//") {
        return text.find(['\r', '\n']).unwrap_or(text.len());
    }
    let Some((open, close)) = PAIRS.into_iter().find(|(open, _)| text.starts_with(open)) else { return 1 };
    let (bytes, mut at) = (text.as_bytes(), open.len());
    while at < bytes.len() && !bytes[at..].starts_with(close.as_bytes()) {
        at += if bytes[at] == b'\\' && matches!(open, "\"" | "'") { 2 } else { 1 };
    }
    bytes.len().min(at + close.len())
}
