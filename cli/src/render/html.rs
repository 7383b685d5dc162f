//! One page that needs no script and no network.

use std::collections::BTreeSet;

use vatforge::{Asset, Report, Rule, Severity};

use super::{facts, markup, text};

const HEAD: &str = include_str!("report_head.html");

pub fn render(report: &Report, fail_on: Option<Severity>) -> String {
    let assets = facts::failed_first(report, fail_on);
    let headings: String = facts::HEADINGS.iter().map(|heading| format!("<th>{heading}</th>")).collect();
    let row = |(index, asset): (usize, &&Asset)| {
        let [path, result, figures @ ..] = facts::row(asset, fail_on).map(|cell| markup(&cell));
        let figures: String = figures.iter().map(|figure| format!("<td>{figure}</td>")).collect();
        format!(
            "<tr><td><a href=\"#asset-{index}\">{path}</a></td><td class=\"{result}\">{result}</td>{figures}</tr>\n"
        )
    };
    let rows: String = assets.iter().enumerate().map(row).collect();
    let sections: String = assets.iter().enumerate().map(|(index, asset)| section(index, asset)).collect();
    format!(
        "{HEAD}<body>\n<h1>{}</h1>\n<table>\n<thead><tr>{headings}</tr></thead>\n<tbody>\n{rows}</tbody>\n</table>\n\
         {sections}{}</body>\n</html>\n",
        facts::total(report, fail_on),
        rules(report)
    )
}

fn section(index: usize, asset: &Asset) -> String {
    let findings = facts::findings(asset).map(|(finding, reason)| {
        let (standing, sequel) = facts::standing(finding, reason);
        let [rule, message, sequel] = [finding.rule.id(), &finding.message, &sequel].map(markup);
        format!(
            "<div class=\"finding {standing}\"><b>{standing}</b> <a href=\"#{rule}\">{rule}</a>\
             <p>{message}</p><p>{sequel}</p></div>\n"
        )
    });
    let figures: Vec<String> = text::summary(asset).iter().map(|line| markup(line.trim_start())).collect();
    let (path, findings) = (markup(&asset.path), findings.collect::<String>());
    format!("<h2 id=\"asset-{index}\">{path}</h2>\n<pre>{}</pre>\n{findings}", figures.join("\n"))
}

fn rules(report: &Report) -> String {
    let used: BTreeSet<&str> = report.assets.iter().flat_map(facts::findings).map(|(one, _)| one.rule.id()).collect();
    let entry = |rule: Rule| {
        format!("<dt id=\"{0}\">{0}</dt><dd>{1}</dd>\n", rule.id(), markup(&rule.summary().replace('`', "")))
    };
    let entries: String = used.iter().filter_map(|id| Rule::find(id).ok()).map(entry).collect();
    if entries.is_empty() {
        return entries;
    }
    format!("<h2>Rules</h2>\n<dl>\n{entries}</dl>\n<p><code>vatforge explain RULE</code> says more.</p>\n")
}
