//! Words the errors of `openusd`.

use std::fmt::Display;

use vatforge_core::Error;

/// The library's message with its causes, on one line.
pub(super) fn brief(error: impl Display) -> String {
    format!("{error:#}").chars().take(300).map(|letter| if letter.is_control() { ' ' } else { letter }).collect()
}

pub(super) fn unreadable(error: impl Display) -> Error {
    Error::new(
        format!("the USD file is damaged, or uses something that vatforge cannot read ({})", brief(error)),
        "export it again, flattened into one file",
    )
}
