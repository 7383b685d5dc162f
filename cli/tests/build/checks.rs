//! A build's checks: limits, severities, waivers and the baseline.

use crate::project::{Project, column, rules};

/// On two frames, the flap's tip cuts the corner of its arc by several centimetres.
const COARSE: &str = "defaults: {fps: 1, severities: {between-frames: error}}\nassets:\n";

#[test]
fn an_asset_adds_to_the_default_limits_severities_and_waivers() {
    let assets = "\
- a.gltf
- {source: a.gltf, name: loose, limits: {between-frames: 1m}}
- {source: a.gltf, name: noted, severity: {morph-normals: warning}}
- {source: a.gltf, name: unchecked, check: false}
- {source: a.gltf, name: waived, waivers: [{rule: between-frames, reason: far}, morph-normals=flat]}";
    let assets = Project::new(format!("{COARSE}{assets}"), &["a.gltf"]).build("", 1);
    let severities = |at: usize| column(assets[at]["findings"].as_array().unwrap(), "severity").join(" ");
    assert_eq!([0, 1, 2, 3, 4].map(severities), ["error note", "note", "error warning", "error note", ""]);
    assert_eq!(rules(&assets[0]), ["between-frames", "morph-normals"]);
    assert_eq!(column(assets[4]["waived"].as_array().unwrap(), "reason").len(), 2);
    assert!(assets[3]["metrics"].get("rmsError").is_none());
}

#[test]
fn a_waiver_costs_no_bake_and_a_limit_is_checked_again() {
    let project = Project::new("", &["a.gltf"]);
    for (keys, code, state) in [
        ("", 1, "built"),
        ("waive: between-frames@a=far", 0, "unchanged"),
        ("waive: between-frames@b=far", 1, "unchanged"),
        ("limits: {between-frames: 1m}", 0, "built"),
    ] {
        project.write("vatforge.yaml", format!("{COARSE}- source: a.gltf\n  {keys}"));
        assert_eq!(project.states("", code), state, "{keys}");
    }
}

#[test]
fn the_baseline_also_judges_a_skipped_asset() {
    let project = Project::new("assets: [{source: a.gltf, fps: 30}]", &["a.gltf"]);
    project.build("--report json=old.json", 0);
    project.write("vatforge.yaml", "assets: [{source: a.gltf, fps: 60}]");
    for state in ["built", "unchanged"] {
        let asset = project.build("--baseline old.json", 1).remove(0);
        assert_eq!([asset["build"].as_str().unwrap(), &rules(&asset)[0]], [state, "baseline"]);
    }
    project.build("", 0);
}

#[test]
fn a_wrong_rule_is_refused_with_its_line() {
    for (keys, expected) in [
        ("limits: {loop-seem: 1mm}", r#"did you mean "loop-seam"?"#),
        ("limits: {normal-error: 200}", "out of range"),
        ("severities: {weigths: note}", r#"did you mean "weights"?"#),
        ("waivers: [{rule: weights, reason: ' '}]", "weights has no reason"),
        ("waivers: [{rule: build-failed, reason: x}]", "is a failure"),
    ] {
        let run = Project::new(format!("assets:\n- source: a.gltf\n  {keys}"), &[]).run("build");
        assert!(run.code == 2 && run.err.contains("line 3") && run.err.contains(expected), "{}", run.err);
    }
}
