use serde::Serialize;
use vatforge::ErrorKind;

/// An error as data.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Failure {
    /// `input`, `options`, `write`, `cancelled`, or `internal` for a bug.
    pub kind: &'static str,
    /// All the rest, as one line.
    pub message: String,
    pub file: Option<Box<str>>,
    pub place: Option<Box<str>>,
    pub cause: String,
    pub remedy: String,
}

impl Failure {
    pub fn options(cause: impl Into<String>, remedy: &str) -> Self {
        let cause = cause.into();
        Self {
            kind: "options",
            message: format!("{cause}; {remedy}"),
            file: None,
            place: None,
            cause,
            remedy: remedy.into(),
        }
    }

    pub fn internal(cause: impl Into<String>) -> Self {
        Self { kind: "internal", ..Self::options(cause, "this is a bug in vatforge, so please report it") }
    }

    pub fn of_panic(payload: &(dyn std::any::Any + Send)) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Self::internal(text.unwrap_or("a panic"))
    }
}

impl From<vatforge::Error> for Failure {
    fn from(error: vatforge::Error) -> Self {
        Self {
            kind: match error.kind() {
                ErrorKind::Options => "options",
                ErrorKind::Write => "write",
                ErrorKind::Cancelled => "cancelled",
                _ => "input",
            },
            message: error.to_string(),
            file: error.file().map(Into::into),
            place: error.place().map(Into::into),
            cause: error.cause().into(),
            remedy: error.remedy().into(),
        }
    }
}
