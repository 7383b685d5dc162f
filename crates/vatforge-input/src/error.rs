use std::fmt::{self, Display};
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

/// Bad input: where it is, what is wrong, and what to do about it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub file: Option<String>,
    pub place: Option<String>,
    pub cause: String,
    pub remedy: String,
}

impl Error {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { file: None, place: None, cause: cause.into(), remedy: remedy.into() }
    }

    /// A file that breaks its format's rules, which only its exporter can mend.
    pub fn malformed(cause: impl Into<String>) -> Self {
        Self::new(cause, "export the file again; if that does not help, report it to the exporter's maker")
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
        write!(f, "{}; {}", self.cause, self.remedy)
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
