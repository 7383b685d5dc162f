use std::fmt;
use std::path::Path;

use vatforge_package::WriteError;

/// What the functions of this crate return.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a job could not be done. It displays as one line: the file, the place in it, the cause and the remedy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    detail: Box<vatforge_input::Error>,
}

/// Whose fault an [`Error`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file is missing, damaged, unsupported or over a limit.
    Input,
    /// An option is invalid, or does not suit this model.
    Options,
    /// An output could not be written, or would have replaced an input.
    Write,
    /// The caller's [`Monitor`](crate::Monitor) asked to stop.
    Cancelled,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { kind, detail: Box::new(vatforge_input::Error::new(cause, remedy)) }
    }

    pub(crate) fn input(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, cause, remedy)
    }

    pub(crate) fn options(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(ErrorKind::Options, cause, remedy)
    }

    /// Names the file, unless a more exact one is already known.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        *self.detail = self.detail.in_file(path);
        self
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The file concerned.
    pub fn file(&self) -> Option<&str> {
        self.detail.file.as_deref()
    }

    /// Where in the file, such as `meshes[0].primitives[2]` or `line 7`.
    pub fn place(&self) -> Option<&str> {
        self.detail.place.as_deref()
    }

    /// What is wrong.
    pub fn cause(&self) -> &str {
        &self.detail.cause
    }

    /// What to do about it.
    pub fn remedy(&self) -> &str {
        &self.detail.remedy
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.detail.fmt(f)
    }
}

impl std::error::Error for Error {}

#[doc(hidden)]
impl From<vatforge_input::Error> for Error {
    fn from(detail: vatforge_input::Error) -> Self {
        Self { kind: ErrorKind::Input, detail: Box::new(detail) }
    }
}

#[doc(hidden)]
impl From<WriteError> for Error {
    fn from(error: WriteError) -> Self {
        Self { kind: ErrorKind::Write, detail: Box::new(error.0) }
    }
}
