//! Markdown, for a job summary or a comment on a pull request.

use vatforge::{Report, Severity};

use super::{facts, plain};

pub fn render(report: &Report, fail_on: Option<Severity>) -> String {
    let assets = facts::failed_first(report, fail_on);
    let mut lines = vec![
        format!("## vatforge: {}\n", facts::total(report, fail_on)),
        format!("| {} |", facts::HEADINGS.join(" | ")),
        format!("| --- | --- |{}", " ---: |".repeat(facts::HEADINGS.len() - 2)),
    ];
    lines.extend(
        assets.iter().map(|asset| format!("| {} |", facts::row(asset, fail_on).map(|cell| text(&cell)).join(" | "))),
    );
    for asset in assets.iter().filter(|asset| facts::findings(asset).next().is_some()) {
        lines.push(format!("\n### {}\n", text(&asset.path)));
        lines.extend(facts::findings(asset).map(|(finding, reason)| {
            let (standing, sequel) = facts::standing(finding, reason);
            format!("- **{standing}** `{}`: {}. {}", finding.rule, text(&finding.message), text(&sequel))
        }));
    }
    lines.join("\n") + "\n"
}

fn text(text: &str) -> String {
    let mut safe = String::new();
    for letter in plain(text).chars() {
        match letter {
            '<' => safe += "&lt;",
            '>' => safe += "&gt;",
            '&' => safe += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' => safe.extend(['\\', letter]),
            _ => safe.push(letter),
        }
    }
    // Forges link addresses and notify people after unescaping, so only an invisible joiner stops them.
    safe.replace('@', "@&#8288;").replace("://", ":&#8288;//").replace("www.", "www&#8288;.")
}
