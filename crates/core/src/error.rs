use std::fmt::{self, Display};
use std::path::Path;

use crate::wording::{Spelling, Wording};

/// What the functions of vatforge return.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a job could not be done. It displays as one line: the file, the place in it, the cause and the remedy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    #[doc(hidden)]
    pub kind: ErrorKind,
    #[doc(hidden)]
    pub file: Option<String>,
    #[doc(hidden)]
    pub place: Option<String>,
    #[doc(hidden)]
    pub option: Option<&'static str>,
    #[doc(hidden)]
    pub retry: Option<Retry>,
    #[doc(hidden)]
    pub cause: Wording,
    #[doc(hidden)]
    pub remedy: Wording,
}

/// Another way to read a source, which avoids an [`Error`].
#[doc(hidden)]
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Retry {
    AsSurface,
    AsParticles,
}

/// Whose fault an [`Error`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file is missing, damaged, unsupported or over a limit.
    Input,
    /// An option is invalid, or does not suit this model.
    Options,
    /// An output could not be written, or would have replaced a file that it must not.
    Write,
    /// The caller's `Monitor` asked to stop.
    Cancelled,
}

impl Error {
    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file that the error concerns.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// Where in the file, such as `meshes[0].primitives[2]` or `line 7`.
    pub fn place(&self) -> Option<&str> {
        self.place.as_deref()
    }

    /// The option whose value was refused, as its flag without the dashes, such as `max-error`.
    pub fn option(&self) -> Option<&str> {
        self.option
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        self.cause.spelled()
    }

    /// What to do about it.
    pub fn remedy(&self) -> &str {
        self.remedy.spelled()
    }

    /// Names the options in the cause and the remedy as some front end does. By default they are Rust's fields.
    #[must_use]
    pub fn spelled(mut self, spelling: Spelling) -> Self {
        self.cause.respell(spelling);
        self.remedy.respell(spelling);
        self
    }
}

#[doc(hidden)]
impl Error {
    /// An error in a file that was read.
    pub fn new(cause: impl Into<Wording>, remedy: impl Into<Wording>) -> Self {
        Self {
            kind: ErrorKind::Input,
            file: None,
            place: None,
            option: None,
            retry: None,
            cause: cause.into(),
            remedy: remedy.into(),
        }
    }

    /// A file that breaks its format's rules, which only its exporter can mend.
    pub fn malformed(cause: impl Into<Wording>) -> Self {
        Self::new(cause, "export the file again; if that does not help, report it to the exporter's maker")
    }

    /// Options that do not suit each other or the model.
    pub fn options(cause: impl Into<Wording>, remedy: impl Into<Wording>) -> Self {
        Self::new(cause, remedy).of_kind(ErrorKind::Options)
    }

    /// One option that is at fault. The cause starts with its name, and `fault` continues that sentence.
    pub fn of_option(option: &'static str, fault: impl Display, remedy: impl Into<Wording>) -> Self {
        Self { option: Some(option), ..Self::options(format!("--{option} {fault}"), remedy) }
    }

    /// A write that failed or was refused.
    pub fn write(cause: impl Into<Wording>, remedy: impl Into<Wording>) -> Self {
        Self::new(cause, remedy).of_kind(ErrorKind::Write)
    }

    #[must_use]
    pub fn of_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    /// Adds an outer place, so that the message leads from the whole to the part.
    #[must_use]
    pub fn at(mut self, place: impl Display) -> Self {
        self.place = Some(match self.place {
            Some(inner) => format!("{place}, {inner}"),
            None => place.to_string(),
        });
        self
    }

    /// Names the file, unless a more exact one is already known.
    #[must_use]
    pub fn in_file(mut self, path: &Path) -> Self {
        self.file.get_or_insert_with(|| path.display().to_string());
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for part in [&self.file, &self.place].into_iter().flatten() {
            write!(f, "{part}: ")?;
        }
        write!(f, "{}; {}", self.cause(), self.remedy())
    }
}

impl std::error::Error for Error {}

/// [`Error::at`] and [`Error::in_file`] on results.
pub trait Context {
    #[must_use]
    fn at(self, place: impl Display) -> Self;
    #[must_use]
    fn in_file(self, path: &Path) -> Self;
}

impl<T> Context for Result<T> {
    fn at(self, place: impl Display) -> Self {
        self.map_err(|error| error.at(place))
    }

    fn in_file(self, path: &Path) -> Self {
        self.map_err(|error| error.in_file(path))
    }
}
