//! Every rule that a finding can have, with its default severity.

use super::{Finding, Severity};

const RULES: &[(&str, Severity)] = &[
    ("between-frames", Severity::Warning),
    ("bone-refused", Severity::Note),
    ("budget", Severity::Error),
    ("build-failed", Severity::Error),
    ("cache-assumption", Severity::Note),
    ("cannot-bake", Severity::Warning),
    ("crowded-out", Severity::Warning),
    ("dropped-channel", Severity::Note),
    ("dropped-extension", Severity::Note),
    ("dropped-geometry", Severity::Note),
    ("dropped-texture", Severity::Note),
    ("empty-take", Severity::Note),
    ("influences-dropped", Severity::Note),
    ("lod-share", Severity::Warning),
    ("morph-normals", Severity::Note),
    ("nothing-placed", Severity::Warning),
    ("position-error", Severity::Error),
    ("repaired-source", Severity::Warning),
    ("rest-pose-difference", Severity::Note),
    ("skinned-normals", Severity::Note),
    ("stale", Severity::Error),
    ("unmatched-joint", Severity::Note),
    ("unmatched-pattern", Severity::Warning),
    ("uv-half-precision", Severity::Warning),
    ("uv-set-displaced", Severity::Warning),
    ("weights", Severity::Warning),
];

impl Finding {
    pub(crate) fn new(rule: &'static str, count: usize, message: impl Into<String>, fix: impl Into<String>) -> Self {
        let severity = RULES.iter().find(|known| known.0 == rule).map(|known| known.1);
        debug_assert!(severity.is_some(), "{rule} is not in the table of rules");
        Self {
            rule: rule.into(),
            severity: severity.unwrap_or(Severity::Note),
            count,
            message: message.into(),
            fix: fix.into(),
        }
    }

    pub(crate) fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }
}
