//! Messages that name options, which every front end spells in its own way.
//!
//! A message is written once, with an option as `--max-error`. That notation is split into words and option keys, and a
//! [`Spelling`] puts them together again. Users' text is always quoted in a message, so it is never taken for an option.

use std::fmt;
use std::ops::Deref;

/// The flags that repeat, each with the plural that is its key everywhere but on the command line.
pub const PLURALS: [(&str, &str); 7] = [
    ("clip", "clips"),
    ("socket", "sockets"),
    ("attribute", "attributes"),
    ("part", "parts"),
    ("limit", "limits"),
    ("severity", "severities"),
    ("waive", "waivers"),
];

/// How a front end writes the name of an option.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Spelling {
    /// The command line writes `--max-error`.
    Flag,
    /// As `max-error`, for recipes and for options given as JSON.
    Key,
    /// Rust's fields and Python's keywords are written `max_error`.
    Identifier,
}

impl Spelling {
    /// Rewrites the options in a message that names them as flags.
    pub fn apply(self, message: &str) -> String {
        let spell = |piece| match piece {
            Piece::Words(words) => String::from(words),
            Piece::Option(flag) => {
                let key = PLURALS.iter().find(|(singular, _)| *singular == flag).map_or(flag, |(_, plural)| plural);
                match self {
                    Self::Flag => format!("--{flag}"),
                    Self::Key => format!("`{key}`"),
                    Self::Identifier => format!("`{}`", key.replace('-', "_")),
                }
            }
        };
        pieces(message).into_iter().map(spell).collect()
    }
}

enum Piece<'a> {
    Words(&'a str),
    Option(&'a str),
}

/// Text in quotes is a user's, and text in backticks is a whole command, so both stay as they are.
fn pieces(message: &str) -> Vec<Piece<'_>> {
    let bytes = message.as_bytes();
    let (mut pieces, mut start, mut at) = (Vec::new(), 0, 0);
    let mut open_quote = None;
    while at < bytes.len() {
        let starts_word = at == 0 || matches!(bytes[at - 1], b' ' | b'(');
        match (open_quote, &bytes[at..]) {
            (Some(b'"'), [b'\\', ..]) => at += 1,
            (Some(quote), [byte, ..]) if *byte == quote => open_quote = None,
            (None, [quote @ (b'"' | b'`'), ..]) => open_quote = Some(*quote),
            (None, [b'-', b'-', b'a'..=b'z', ..]) if starts_word => {
                let length = bytes[at..].iter().take_while(|byte| matches!(byte, b'a'..=b'z' | b'-')).count();
                pieces.extend([Piece::Words(&message[start..at]), Piece::Option(&message[at + 2..at + length])]);
                start = at + length;
                at = start - 1;
            }
            _ => {}
        }
        at += 1;
    }
    pieces.push(Piece::Words(&message[start..]));
    pieces
}

/// A part of an error's message. It displays and dereferences as it was written, so it can go into another message.
#[derive(Clone, PartialEq, Eq)]
pub struct Wording(Box<Forms>);

#[derive(Clone, PartialEq, Eq)]
struct Forms {
    written: String,
    spelled: String,
}

impl Wording {
    /// The text in the spelling that was last chosen, which is Rust's until a front end chooses another.
    pub(crate) fn spelled(&self) -> &str {
        &self.0.spelled
    }

    pub(crate) fn respell(&mut self, spelling: Spelling) {
        self.0.spelled = spelling.apply(&self.0.written);
    }
}

impl From<String> for Wording {
    fn from(written: String) -> Self {
        Self(Box::new(Forms { spelled: Spelling::Identifier.apply(&written), written }))
    }
}

impl From<&str> for Wording {
    fn from(written: &str) -> Self {
        written.to_owned().into()
    }
}

impl From<Wording> for String {
    fn from(wording: Wording) -> Self {
        wording.0.written
    }
}

impl Deref for Wording {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0.written
    }
}

impl PartialEq<&str> for Wording {
    fn eq(&self, other: &&str) -> bool {
        **self == **other
    }
}

impl fmt::Display for Wording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl fmt::Debug for Wording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.written.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_respelled_but_not_users_text_or_commands() {
        let message = r#"--clip "a\" --fps" is not x--y; use --max-error, or `vatforge bake --fps 1`"#;
        assert_eq!(Spelling::Flag.apply(message), message);
        assert_eq!(
            Spelling::Identifier.apply(message),
            r#"`clips` "a\" --fps" is not x--y; use `max_error`, or `vatforge bake --fps 1`"#
        );
        assert_eq!(Spelling::Key.apply("é --max-error"), "é `max-error`");
    }
}
