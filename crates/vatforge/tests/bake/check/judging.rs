use vatforge::{Baseline, Report, Severity, Waiver};

use super::*;

#[test]
fn a_waiver_covers_one_rule_of_the_assets_that_it_names() {
    let baked = Baked::new(&turning(), json!({"fps": 1, "loop": ["*"]}));
    let waived = |asset: Value| {
        let checked = baked.check_with(json!({"waivers": [{"rule": "loop-seam", "asset": asset, "reason": "hidden"}]}));
        let is_unused = checked.findings.iter().any(|finding| finding.rule == "unused-waiver");
        assert_eq!(is_unused, checked.waived.is_empty());
        assert_eq!(checked.findings.len() + checked.waived.len(), 2 + usize::from(is_unused));
        checked.waived.iter().map(|waived| format!("{} {}", waived.finding.rule, waived.reason)).collect::<String>()
    };
    for asset in [json!(null), json!("model"), json!("mo*"), json!("model.vat.json"), json!("*\\out\\*")] {
        assert_eq!(waived(asset), "loop-seam hidden");
    }
    assert_eq!(waived(json!("mode")), "");
}

#[test]
fn a_severity_can_be_changed_and_judging_twice_changes_nothing() {
    let keys =
        json!({"severities": {"between-frames": "error"}, "waivers": [{"rule": "loop-seam", "reason": "hidden"}]});
    let asset = Baked::new(&turning(), json!({"fps": 1, "loop": ["*"]})).check_with(keys.clone());
    assert_eq!(said(&asset, "between-frames", "").severity, Severity::Error);
    let mut again = asset.clone();
    rules(keys).judge(&mut again);
    assert_eq!(again, asset);
}

#[test]
fn mistakes_in_the_options_are_refused_with_a_remedy() {
    let refusal = |keys| rules(keys).validate().unwrap_err().to_string();
    assert!(refusal(json!({"severities": {"loop-seem": "note"}})).contains(r#"did you mean "loop-seam""#));
    assert!(refusal(json!({"waivers": [{"rule": "stale", "reason": " "}]})).contains("no reason"));
    assert!(refusal(json!({"waivers": [{"rule": "cannot-check", "reason": "no time"}]})).contains("a failure"));
    assert!(refusal(json!({"limits": {"normal-error": -1}})).contains("from 0 to 180"));
    assert!(CheckOptions::default().limits.set("bounds", "3").unwrap_err().to_string().contains("not a length"));
}

#[test]
fn a_file_of_waivers_is_read_as_people_save_it_and_blames_a_line() {
    let folder = tempfile::tempdir().unwrap();
    let read = |text: &str| {
        fs::write(folder.path().join("waivers.yaml"), text).unwrap();
        Waiver::read_all(folder.path().join("waivers.yaml"))
    };
    let first = "\u{FEFF}- {rule: stale, asset: café, reason: a=b}\r\n";
    assert_eq!(read(first).unwrap(), ["stale@café=a=b".parse().unwrap()]);
    let error = read(&format!("{first}- {{rule: stael, reason: typo}}\r\n")).unwrap_err().to_string();
    assert!(error.contains("line 2") && error.contains(r#""stale"?"#), "{error}");
    assert_eq!(read("# None yet.\n").unwrap(), []);
}

#[test]
fn a_baseline_fails_what_grew_even_from_another_folder() {
    let bake = |keys| Baked::new(&turning(), keys);
    let baseline = Baseline::from(&Report::from(bake(json!({})).check()));
    let against = |keys, limits| {
        let (baked, mut options) = (bake(keys), rules(json!({"limits": limits})));
        options.baseline = Some(baseline.clone());
        vatforge::check(&baked.asset.path, &[baked.source()], &options).unwrap()
    };
    assert_eq!(against(json!({}), json!({})).findings, []);
    said(&against(json!({"fps": 31}), json!({})), "baseline", "on the GPU from 1860 bytes to 1920 bytes");
    assert_eq!(against(json!({"fps": 31}), json!({"baseline": "4%"})).findings, []);
    said(&against(json!({"fps": 15}), json!({})), "baseline", "between frames");
    said(&against(json!({"position-format": "exr16"}), json!({})), "baseline", "the worst error");
    assert_eq!(said(&against(json!({"name": "new"}), json!({})), "baseline", "does not have").severity, Severity::Note);
}
