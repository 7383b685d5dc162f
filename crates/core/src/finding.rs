//! The one shape in which readers, bakes and checks say what they found.

use serde::{Deserialize, Serialize};

use crate::{Error, Rule, Severity, Spelling};

/// Every occurrence of one kind of problem in one asset.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// The rule's id, such as `uv-half-precision`.
    #[cfg_attr(feature = "schema", schemars(with = "String"))]
    pub rule: Rule,
    /// How much it matters.
    pub severity: Severity,
    /// How many vertices, clips or other things it concerns.
    pub count: usize,
    /// What was found, and where.
    pub message: String,
    /// What to do.
    pub fix: String,
}

impl Finding {
    #[doc(hidden)]
    pub fn new(rule: Rule, count: usize, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { rule, severity: rule.severity(), count, message: message.into(), fix: fix.into() }
    }

    /// Reports an error that stopped one asset among several.
    #[doc(hidden)]
    pub fn of_error(rule: Rule, error: Error) -> Self {
        let said: Vec<&str> = [error.file(), error.place(), Some(&error.cause)].into_iter().flatten().collect();
        Self::new(rule, 1, said.join(": "), &*error.remedy)
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Names the options in the message and the fix as some front end does. A report has them as flags.
    pub fn respell(&mut self, spelling: Spelling) {
        self.message = spelling.apply(&self.message);
        self.fix = spelling.apply(&self.fix);
    }
}
