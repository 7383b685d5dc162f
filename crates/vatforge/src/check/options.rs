//! What a check can be told, and how that turns findings into a verdict.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use vatforge_check::Limits;
use vatforge_core::{Finding, Monitor, Result, Rule, Severity, Workers, lenient};
use vatforge_interop::ExportOptions;
use vatforge_targets::Target;

use super::baseline::Baseline;
use super::waiver::{Waiver, adjustable};
use crate::report::{Asset, Waived};

/// The settings of a check. Start from [`Default`], which is what the command line does without flags.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[non_exhaustive]
pub struct CheckOptions {
    /// The project forces half-float UVs, so an index UV that does not survive them is an error.
    #[serde(deserialize_with = "lenient::switch")]
    pub half_uvs: bool,
    /// The engine that must be able to load the package. By default, the one that it was baked for.
    pub target: Option<Target>,
    /// Limits other than the rules' own.
    pub limits: Limits,
    /// Severities other than the rules' own, by rule.
    pub severities: BTreeMap<String, Severity>,
    /// Findings that are accepted.
    #[serde(deserialize_with = "lenient::list")]
    pub waivers: Vec<Waiver>,
    /// An earlier report, since which no error or size may have grown.
    #[serde(skip)]
    pub baseline: Option<Baseline>,
    /// For another tool's export: what its files leave out.
    #[serde(skip)]
    pub export: ExportOptions,
    /// For a preview: replace a file that is not an earlier page, or that was changed since.
    #[serde(skip)]
    pub force: bool,
    /// Threads to use; 0 is one for each core. The results are the same for any number.
    #[serde(skip)]
    pub threads: usize,
    /// Receives progress, and may cancel.
    #[serde(skip)]
    pub monitor: Monitor,
}

impl CheckOptions {
    /// Refuses unknown rules, limits that are out of range and waivers without a reason. Every check does this first.
    pub fn validate(&self) -> Result<()> {
        self.limits.validate()?;
        self.severities.keys().try_for_each(|rule| adjustable("severity", rule))?;
        self.waivers.iter().try_for_each(Waiver::validate)
    }

    pub(crate) fn workers(&self) -> Workers {
        Workers::new(self.threads, &self.monitor)
    }

    /// Applies the baseline, severities and waivers to an asset's findings. A check has done so already; this is for
    /// the result of a plain [`bake`](crate::bake). Doing it twice changes nothing.
    pub fn judge(&self, asset: &mut Asset) {
        let mut findings = std::mem::take(&mut asset.findings);
        findings.extend(asset.waived.drain(..).map(|waived| waived.finding));
        if let Some(baseline) = &self.baseline {
            findings.retain(|finding| finding.rule != Rule::Baseline);
            findings.extend(baseline.compare(asset, &self.limits));
        }
        let explains_it = |finding: &Finding| matches!(finding.rule, Rule::NoSource | Rule::CannotCheck);
        if asset.metrics.max_error.is_none() && findings.iter().all(|finding| !explains_it(finding)) {
            findings.extend(self.unmeasured(asset));
        }
        self.limits.drop_tolerated(&mut findings);
        // A finding that counts nothing only says that all is well.
        for finding in findings.iter_mut().filter(|finding| finding.count > 0) {
            let forced = (self.half_uvs && finding.rule == Rule::UvHalfPrecision).then_some(Severity::Error);
            finding.severity = self.severities.get(finding.rule.id()).copied().or(forced).unwrap_or(finding.severity);
        }
        let mut standing = Vec::new();
        for finding in findings {
            match self.waivers.iter().find(|waiver| waiver.covers(&asset.path, &finding)) {
                Some(waiver) => asset.waived.push(Waived { finding, reason: waiver.reason.clone() }),
                None => standing.push(finding),
            }
        }
        asset.add_findings(standing);
        asset.cast.iter_mut().for_each(|member| self.judge(member));
    }

    /// The finding for an asset without errors, if something was asked of them.
    fn unmeasured(&self, asset: &Asset) -> Option<Finding> {
        let demand = match &self.baseline {
            _ if self.limits.need_source() => "a limit on the error was given",
            Some(baseline) if baseline.has_errors_of(asset) => "the baseline has this asset's errors",
            _ => return None,
        };
        let message =
            format!("{demand}, but this run measured none, which takes a source that the asset can be held against");
        let fix = "add the source with --source; check an export alone, with its model";
        Some(Finding::new(Rule::NoSource, 1, message, fix))
    }

    /// Warns of the waivers that accept nothing in any of these assets, once all have been judged. A check has done so
    /// already.
    pub fn judge_waivers(&self, assets: &mut [Asset]) {
        let unused = self
            .waivers
            .iter()
            .filter(|waiver| waiver.is_unused(assets.iter().flat_map(|asset| [asset].into_iter().chain(&asset.cast))));
        let findings: Vec<Finding> = unused.map(Waiver::finding).collect();
        if let Some(first) = assets.first_mut().filter(|_| !findings.is_empty()) {
            first.findings.extend(findings);
            self.judge(first);
        }
    }
}
