//! Turns a failure into the package's own exception.

use pyo3::prelude::*;
use vatforge_bridge::Failure;

pub(crate) fn exception(py: Python<'_>, failure: impl Into<Failure>) -> PyErr {
    let Failure { kind, message, file, place, cause, remedy } = failure.into();
    let errors = py.import("vatforge._errors");
    let made = errors.and_then(|errors| {
        errors.call_method1("make", (kind, message, file.as_deref(), place.as_deref(), cause, remedy))
    });
    made.map_or_else(|error| error, PyErr::from_value)
}
