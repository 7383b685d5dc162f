use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;
use vatforge_testdata::rig::{Rig, turn};

use crate::vatforge;

const HOSTILE: &str = "\u{1b}[2J\n::error::<img src=x>\"]]>&|[a](b)%0A\u{202E}\u{FFFF}";

/// A package `out/plate.vat.json` with two warnings, in a clip whose name would break any careless report.
fn baked() -> TempDir {
    let (folder, mut rig) = (tempfile::tempdir().unwrap(), Rig::default());
    let node = rig.triangle_node(None, json!({"name": HOSTILE}));
    rig.clip(HOSTILE).keys(node, "rotation", &[0.0, 1.0], &[turn(0.0), turn(90.0)]);
    fs::write(folder.path().join("plate.glb"), rig.to_glb()).unwrap();
    assert_eq!(vatforge(folder.path(), "bake plate.glb -o out --fps 1 --loop * --position-format exr32").status, 0);
    folder
}

fn report(folder: &TempDir, flags: &str) -> String {
    vatforge(folder.path(), &format!("check out/plate.vat.json --source plate.glb {flags}")).stdout
}

#[test]
fn the_status_follows_severities_limits_and_waivers() {
    let folder = baked();
    let status = |flags: &str| vatforge(folder.path(), &format!("check out --source . {flags}")).status;
    let statuses = [
        ("--fail-on error", 0),
        ("--fail-on warning", 1),
        ("--fail-on warning --limit between-frames=25% --waive loop-seam@plate=intended", 0),
        ("--severity loop-seam=error", 1),
        ("--budget 100B", 1),
        ("--budget 100B --fail-on never", 0),
        ("--limit loop-seem=1m", 2),
        ("--waive stale", 2),
        ("--baseline plate.glb", 2),
        ("--report json=plate.glb --source plate.glb", 2),
        ("--report json=out/plate_nrm.png", 2),
        ("gone.vat.json --fail-on never", 2),
    ];
    assert_eq!(statuses.map(|(flags, _)| (flags, status(flags))), statuses);
}

#[test]
fn a_checked_bake_is_its_own_baseline_and_a_larger_one_is_not() {
    let folder = baked();
    let status = |flags: &str| vatforge(folder.path(), &format!("bake plate.glb -o out {flags}")).status;
    assert_eq!(status("--check --report json=old.json"), 0);
    assert_eq!([status("--check --baseline old.json"), status("--baseline old.json --fps 60")], [0, 1]);
    assert_eq!([status("--limit bounds=1m"), status("--check --limit bounds=1m")], [2, 0]);
}

#[test]
fn no_kind_of_report_passes_on_a_control_or_a_tag() {
    let folder = baked();
    for kind in ["text", "json", "junit", "sarif", "markdown", "github", "html"] {
        let printed = report(&folder, &format!("--report {kind}"));
        assert!(printed.contains("img src=x"), "{printed}");
        assert!(!printed.contains(['\u{1b}', '\u{202E}', '\u{FFFF}']) && !printed.contains("\n::error::"), "{printed}");
        assert!(!(["junit", "markdown", "html"].contains(&kind) && printed.contains("<img")), "{printed}");
    }
    let json: Value = serde_json::from_str(&report(&folder, "--report json")).unwrap();
    assert_eq!(json["assets"][0]["worstBetweenFrames"], json!({"clip": HOSTILE, "time": 0.5, "part": HOSTILE}));
}

#[test]
fn junit_fails_what_the_run_fails_and_skips_what_is_waived() {
    let folder = baked();
    let outcomes = |flags: &str| {
        let xml = report(&folder, &format!("--report junit {flags}"));
        let document = roxmltree::Document::parse(&xml).unwrap();
        let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
        let outcome = |case: roxmltree::Node<'_, '_>| {
            format!("{} {}", case.attribute("name").unwrap(), case.first_element_child().unwrap().tag_name().name())
        };
        cases.map(outcome).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(outcomes("--fail-on error"), "figures system-out, loop-seam system-out, between-frames system-out");
    assert_eq!(
        outcomes("--fail-on warning --waive loop-seam=<meant>"),
        "figures system-out, between-frames failure, loop-seam skipped"
    );
}

#[test]
fn sarif_and_github_point_at_the_manifest() {
    let folder = baked();
    fs::rename(folder.path().join("out"), folder.path().join("a,b%")).unwrap();
    let printed = |kind: &str| vatforge(folder.path(), &format!("check ./a,b% --report {kind}")).stdout;
    let result = &serde_json::from_str::<Value>(&printed("sarif")).unwrap()["runs"][0]["results"][0];
    assert_eq!([&result["ruleId"], &result["level"]], ["loop-seam", "warning"]);
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%2Cb%25/plate.vat.json");
    assert!(printed("github").starts_with("::warning file=a%2Cb%25/plate.vat.json,title=vatforge loop-seam::"));
}

#[test]
fn explain_prints_a_page_or_the_nearest_rule() {
    let folder = tempfile::tempdir().unwrap();
    assert!(vatforge(folder.path(), "explain loop-seam").stdout.contains("**Fix:** give the clip"));
    assert!(vatforge(folder.path(), "explain").stdout.contains("\nloop-seam "));
    let run = vatforge(folder.path(), "explain loopseam");
    assert!(run.status == 2 && run.stderr.contains("loop-seam"), "{}", run.stderr);
}
