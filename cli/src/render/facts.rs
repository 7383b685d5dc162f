//! What several kinds of report say alike.

use vatforge::{Asset, Finding, Report, Rule, Severity};

use super::units::{bytes, counted, millimetres};

pub const HEADINGS: [&str; 7] = ["Asset", "Result", "Worst error", "99%", "Between frames", "Normals", "GPU"];

pub fn fails(finding: &Finding, fail_on: Option<Severity>) -> bool {
    fail_on.is_some_and(|least| finding.severity >= least)
}

pub fn has_failed(asset: &Asset, fail_on: Option<Severity>) -> bool {
    asset.findings.iter().any(|finding| fails(finding, fail_on))
}

/// One cell for each of [`HEADINGS`].
pub fn row(asset: &Asset, fail_on: Option<Severity>) -> [String; 7] {
    let metrics = &asset.metrics;
    let cells = [
        Some(asset.path.clone()),
        Some(if has_failed(asset, fail_on) { "failed" } else { "passed" }.into()),
        metrics.max_error.map(millimetres),
        metrics.p99_error.map(millimetres),
        metrics.max_error_between_frames.map(millimetres),
        metrics.max_normal_degrees.map(|degrees| format!("{degrees:.2}°")),
        metrics.gpu_bytes.map(bytes),
    ];
    cells.map(Option::unwrap_or_default)
}

/// Those that failed come first, for a reader who has hundreds.
pub fn failed_first(report: &Report, fail_on: Option<Severity>) -> Vec<&Asset> {
    let mut assets: Vec<&Asset> = report.assets.iter().collect();
    assets.sort_by_key(|asset| !has_failed(asset, fail_on));
    assets
}

/// Each finding, and the reason if it was waived.
pub fn findings(asset: &Asset) -> impl Iterator<Item = (&Finding, Option<&str>)> {
    let waived = asset.waived.iter().map(|waived| (&waived.finding, Some(waived.reason.as_str())));
    asset.findings.iter().filter(|finding| has_news(finding)).map(|finding| (finding, None)).chain(waived)
}

/// A finding that counts nothing only informs, and is not worth an alert on every run.
pub fn is_alert(finding: &Finding) -> bool {
    finding.count > 0 || finding.severity > Severity::Note
}

/// The verdict that half-float UVs are safe has nothing to fix, so people get it as a line of the summary.
pub fn has_news(finding: &Finding) -> bool {
    is_alert(finding) || finding.rule != Rule::UvHalfPrecision
}

/// A word for how a finding stands, and a sentence on what follows from it.
pub fn standing(finding: &Finding, reason: Option<&str>) -> (String, String) {
    match reason {
        Some(reason) => ("waived".into(), format!("Because: {reason}")),
        None => (finding.severity.to_string(), format!("Fix: {}", finding.fix)),
    }
}

pub fn total(report: &Report, fail_on: Option<Severity>) -> String {
    let failed = report.assets.iter().filter(|asset| has_failed(asset, fail_on)).count();
    let all = || report.assets.iter().flat_map(|asset| &asset.findings);
    let [errors, warnings] =
        [Severity::Error, Severity::Warning].map(|severity| all().filter(|one| one.severity == severity).count());
    let assets = counted(report.assets.len(), "asset");
    let result = if failed == 0 { format!("{assets} passed") } else { format!("{failed} of {assets} failed") };
    format!("{result}, with {} and {}", counted(errors, "error"), counted(warnings, "warning"))
}
