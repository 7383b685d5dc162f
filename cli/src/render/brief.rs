//! The text of a build: a line for each asset, its findings, and a tally.

use vatforge::{Asset, BuildState, Report, Severity};

use super::units::{bytes, count, counted, millimetres};
use super::{plain, text};

pub fn render(report: &Report) -> String {
    let lines = report.assets.iter().flat_map(|asset| {
        let findings = asset.findings.iter().filter(|finding| super::facts::has_news(finding)).flat_map(text::finding);
        let findings = findings.chain(asset.waived.iter().flat_map(text::waived)).filter(|line| !line.is_empty());
        [headline(asset)].into_iter().chain(findings)
    });
    lines.chain([tally(report)]).map(|line| plain(&line) + "\n").collect()
}

fn headline(asset: &Asset) -> String {
    let metrics = &asset.metrics;
    let facts = [
        metrics.gpu_bytes.map(|size| format!("{} on the GPU", bytes(size))),
        metrics.max_error_between_frames.or(metrics.max_error).map(|error| format!("error {}", millimetres(error))),
    ];
    let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let state = asset.build.map(|state| state.to_string()).unwrap_or_default();
    format!("{state:<9} {}{}{facts}", asset.path, if facts.is_empty() { "" } else { ": " })
}

fn tally(report: &Report) -> String {
    use BuildState::{Built, Failed, Orphaned, Outdated, Removed, Unchanged};
    let states = [Built, Unchanged, Outdated, Failed, Orphaned, Removed].map(|state| {
        let assets = report.assets.iter().filter(|asset| asset.build == Some(state)).count();
        (assets > 0).then(|| format!("{} {state}", count(assets)))
    });
    let severities = [(Severity::Error, "error"), (Severity::Warning, "warning")].map(|(severity, noun)| {
        let findings = report.assets.iter().flat_map(|asset| &asset.findings);
        let findings = findings.filter(|finding| finding.severity == severity).count();
        (findings > 0).then(|| counted(findings, noun))
    });
    let parts = [Some(counted(report.assets.len(), "asset"))].into_iter().chain(states).chain(severities);
    parts.flatten().collect::<Vec<_>>().join(", ")
}
