//! Workflow commands, which GitHub Actions turns into annotations.

use vatforge::{Asset, Finding, Report, Severity};

use super::{facts, plain};

pub fn render(report: &Report, fail_on: Option<Severity>) -> String {
    let lines = report.assets.iter().flat_map(|asset| {
        asset.findings.iter().filter(|one| facts::is_alert(one)).map(move |finding| command(asset, finding))
    });
    lines.collect::<String>() + &facts::total(report, fail_on) + "\n"
}

fn command(asset: &Asset, finding: &Finding) -> String {
    let level = if finding.severity == Severity::Note { "notice".into() } else { finding.severity.to_string() };
    let file = asset.path.replace(std::path::MAIN_SEPARATOR, "/");
    let file = data(file.trim_start_matches("./")).replace(':', "%3A").replace(',', "%2C");
    let message = data(&format!("{}: {}", asset.path, finding.message));
    format!("::{level} file={file},title=vatforge {}::{message}%0AFix: {}\n", finding.rule, data(&finding.fix))
}

fn data(text: &str) -> String {
    plain(text).replace('%', "%25")
}
