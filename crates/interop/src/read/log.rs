//! What a reader found wrong, worked out or had to assume.

use vatforge_core::{Finding, Rule, Severity};

use crate::Axes;

#[derive(Debug, Default)]
pub(crate) struct Log {
    /// These carry over into a conversion.
    pub notes: Vec<Finding>,
    /// These matter only to an engine that plays the export as it is.
    pub playback: Vec<Finding>,
    /// The textures checked so far take this much memory on a GPU.
    pub gpu_bytes: u64,
    pub longest_side: usize,
    /// Clipping has moved the whole mesh.
    pub is_shifted: bool,
}

impl Log {
    pub fn note(&mut self, rule: Rule, count: usize, message: impl Into<String>, fix: impl Into<String>) {
        self.notes.push(Finding::new(rule, count, message, fix));
    }

    pub fn playback(&mut self, rule: Rule, count: usize, message: impl Into<String>, fix: impl Into<String>) {
        self.playback.push(Finding::new(rule, count, message, fix));
    }

    /// Something that no file states, but that the files prove.
    pub fn inferred(&mut self, message: impl Into<String>, flag: &str) {
        self.note(Rule::ExportInferred, 1, message, format!("if that is wrong, give {flag}"));
    }

    /// Something that the files leave open.
    pub fn assumed(&mut self, message: impl Into<String>, flag: &str) {
        self.note(Rule::ExportAssumed, 1, message, format!("give {flag}"));
    }

    /// Data that only a material of the user's own would draw.
    pub fn dropped(&mut self, message: impl Into<String>) {
        self.note(Rule::ExportDropped, 1, message, "keep the export if a material needs that data");
    }

    /// Something that the exporter's own shader draws, and that a conversion does not.
    pub fn lost(&mut self, message: &str, fix: &str) {
        self.notes.push(Finding::new(Rule::ExportDropped, 1, message, fix).with_severity(Severity::Warning));
    }

    /// `rivals` fit the evidence as well as `chosen`, and would play differently.
    pub fn axes(&mut self, chosen: Axes, evidence: &str, rivals: Vec<Axes>) {
        let title = chosen.title();
        if rivals.is_empty() {
            return self.inferred(format!("no file states the axes; {evidence} show {title}"), "--export-axes");
        }
        let flags: Vec<_> = [chosen].iter().chain(&rivals).map(|axes| axes.to_string()).collect();
        let message = format!("no file states the axes, and {evidence} do not settle them; {title} was used");
        self.assumed(message, &format!("--export-axes {}", flags.join("|")));
    }
}
