//! JUnit XML: a suite for each asset, with one case for its figures and one for each finding.

use std::collections::HashMap;

use vatforge::{Asset, Report, Rule, Severity};

use super::{facts, markup, text};

pub fn render(report: &Report, fail_on: Option<Severity>) -> String {
    let suites: String = report.assets.iter().map(|asset| suite(asset, fail_on)).collect();
    let [tests, failures, _] = counts(&report.assets, fail_on);
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <testsuites name=\"vatforge\" tests=\"{tests}\" failures=\"{failures}\" errors=\"0\">\n{suites}</testsuites>\n"
    )
}

/// All cases, those that failed, and those that were skipped.
fn counts(assets: &[Asset], fail_on: Option<Severity>) -> [usize; 3] {
    let findings = || assets.iter().flat_map(|asset| &asset.findings);
    let waived: usize = assets.iter().map(|asset| asset.waived.len()).sum();
    let cases: usize = assets.iter().map(|asset| 1 + facts::findings(asset).count()).sum();
    [cases, findings().filter(|one| facts::fails(one, fail_on)).count(), waived]
}

fn suite(asset: &Asset, fail_on: Option<Severity>) -> String {
    let path = markup(&asset.path);
    let case = |name: &str, body: String| {
        format!(
            "    <testcase classname=\"{path}\" name=\"{}\" time=\"0\">\n      {body}\n    </testcase>\n",
            markup(name)
        )
    };
    let figures: Vec<String> = text::summary(asset).iter().map(|line| markup(line.trim_start())).collect();
    let mut cases = case("figures", format!("<system-out>{}</system-out>", figures.join("\n")));
    let mut seen: HashMap<Rule, usize> = HashMap::new();
    for (finding, reason) in facts::findings(asset) {
        let ((standing, sequel), message) = (facts::standing(finding, reason), markup(&finding.message));
        let body = match reason {
            Some(_) => format!("<skipped message=\"{}\"/>", markup(&sequel)),
            None if facts::fails(finding, fail_on) => {
                format!("<failure type=\"{standing}\" message=\"{message}\">{message}\n{}</failure>", markup(&sequel))
            }
            None => format!("<system-out>{standing}: {message}\n{}</system-out>", markup(&sequel)),
        };
        // GitLab shows only one of the cases that share a name.
        let number = *seen.entry(finding.rule).and_modify(|number| *number += 1).or_insert(1);
        cases +=
            &case(&if number == 1 { finding.rule.to_string() } else { format!("{} ({number})", finding.rule) }, body);
    }
    let [tests, failures, skipped] = counts(std::slice::from_ref(asset), fail_on);
    format!(
        "  <testsuite name=\"{path}\" tests=\"{tests}\" failures=\"{failures}\" errors=\"0\" skipped=\"{skipped}\" time=\"0\">\n\
         {cases}  </testsuite>\n"
    )
}
