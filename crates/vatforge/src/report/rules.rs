//! Every rule that a finding can have. A new one needs a line in the table and a page, `rules/ID.md`, whose first
//! paragraph is its summary. `docs/rules.md` is made from those pages.

use vatforge_input::{excerpt, suggest};

use super::{Finding, Severity};
use crate::{Error, Result};

macro_rules! rules {
    ($(($id:literal, $severity:expr),)*) => {
        &[$(Rule { id: $id, severity: $severity, page: include_str!(concat!("../../rules/", $id, ".md")) },)*]
    };
}

const RULES: &[Rule] = rules![
    ("baseline", Severity::Error),
    ("between-frames", Severity::Warning),
    ("bone-refused", Severity::Note),
    ("bounds", Severity::Error),
    ("budget", Severity::Error),
    ("build-failed", Severity::Error),
    ("cache-assumption", Severity::Note),
    ("cannot-bake", Severity::Warning),
    ("cannot-check", Severity::Error),
    ("clipped-range", Severity::Warning),
    ("crowded-out", Severity::Warning),
    ("dropped-channel", Severity::Note),
    ("dropped-extension", Severity::Note),
    ("dropped-geometry", Severity::Note),
    ("dropped-texture", Severity::Note),
    ("empty-take", Severity::Note),
    ("export-assumed", Severity::Warning),
    ("export-dropped", Severity::Note),
    ("export-inferred", Severity::Note),
    ("hard-edges", Severity::Error),
    ("index-uv", Severity::Error),
    ("influences-dropped", Severity::Note),
    ("layout-limit", Severity::Warning),
    ("lod-share", Severity::Warning),
    ("loop-seam", Severity::Warning),
    ("morph-normals", Severity::Note),
    ("no-root-motion", Severity::Note),
    ("no-source", Severity::Error),
    ("normal-error", Severity::Error),
    ("nothing-placed", Severity::Warning),
    ("position-error", Severity::Error),
    ("repaired-source", Severity::Warning),
    ("rest-pose-difference", Severity::Note),
    ("skinned-normals", Severity::Note),
    ("stale", Severity::Error),
    ("static-mesh", Severity::Error),
    ("stretched-edges", Severity::Error),
    ("texture", Severity::Error),
    ("topology", Severity::Error),
    ("unmatched-joint", Severity::Note),
    ("unmatched-pattern", Severity::Warning),
    ("uv-half-precision", Severity::Warning),
    ("uv-set-displaced", Severity::Warning),
    ("weights", Severity::Warning),
];

/// One kind of [`Finding`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// Such as `position-error`.
    pub id: &'static str,
    /// What its findings are by default.
    pub severity: Severity,
    /// What it finds, its limit and its fix, in Markdown.
    pub page: &'static str,
}

impl Rule {
    /// Every rule.
    pub fn all() -> &'static [Self] {
        RULES
    }

    /// The rule with this id. The error names the nearest.
    pub fn find(id: &str) -> Result<&'static Self> {
        RULES.iter().find(|rule| rule.id == id).ok_or_else(|| {
            Error::options(format!("{} is not a rule", excerpt(id)), suggest(id, RULES.iter().map(|rule| rule.id)))
        })
    }

    /// The page's first paragraph, on one line.
    pub fn summary(&self) -> String {
        self.page.lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

impl Finding {
    pub(crate) fn new(rule: &'static str, count: usize, message: impl Into<String>, fix: impl Into<String>) -> Self {
        let severity = Rule::find(rule).map(|known| known.severity);
        debug_assert!(severity.is_ok(), "{rule} is not in the table of rules");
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

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    const INTRODUCTION: &str = "# Rules

Every finding belongs to one of these rules, and `vatforge explain RULE` prints its section. Set a limit with
`--limit RULE=VALUE` and a severity with `--severity RULE=LEVEL`; [ci.md](ci.md) has waivers and baselines. A model's size is
the longest diagonal of any one frame's bounding box.

<!-- Made from crates/vatforge/rules by: UPDATE_DOCS=1 cargo test -p vatforge --lib rules -->

| Rule | Default | Finds |
| --- | --- | --- |
";

    #[test]
    fn every_page_belongs_to_a_rule_and_gives_a_fix() {
        assert_eq!(fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/rules")).unwrap().count(), RULES.len());
        for rule in RULES {
            assert!(rule.summary().ends_with('.') && rule.page.contains("**Fix:**"), "{}", rule.id);
        }
    }

    #[test]
    fn the_manual_has_every_page() {
        let mut rules = RULES.to_vec();
        rules.sort_by_key(|rule| rule.id);
        let row = |rule: &Rule| format!("| [`{0}`](#{0}) | {1} | {2} |\n", rule.id, rule.severity, rule.summary());
        let section = |rule: &Rule| format!("\n## {}\n\n{}", rule.id, rule.page);
        let parts = rules.iter().map(row).chain(rules.iter().map(section));
        let manual = parts.fold(INTRODUCTION.to_owned(), |text, part| text + &part).replace('\r', "");
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rules.md");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(path, &manual).unwrap();
        }
        let is_fresh = fs::read_to_string(path).unwrap().replace('\r', "") == manual;
        assert!(is_fresh, "run: UPDATE_DOCS=1 cargo test -p vatforge --lib rules");
    }
}
