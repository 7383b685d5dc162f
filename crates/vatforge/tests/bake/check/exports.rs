//! Exports with faults and quirks that people have reported.

use vatforge::{BakeOptions, SampleOptions, Severity};

use super::*;
use crate::harness::{assert_within, options, read_mesh};

fn case(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../testdata/cases/reported", name].iter().collect()
}

fn errors(asset: &Asset) -> Vec<&Finding> {
    asset.findings.iter().filter(|finding| finding.severity == Severity::Error).collect()
}

#[test]
fn a_black_row_fails_the_check_and_the_conversion() {
    let folder = tempfile::tempdir().unwrap();
    let checked = vatforge::check(case("black_row_vat"), &[], &CheckOptions::default()).unwrap();
    for asset in [checked, vatforge::convert(case("black_row_vat"), folder.path(), &BakeOptions::default()).unwrap()] {
        assert_eq!(said(&asset, "texture", "on the first frame of 11, row 1 from the top").severity, Severity::Error);
        // Black is the corner (-1, -0.4, -0.8) of the range.
        said(&asset, "texture", "1.342 m from their rest");
    }
}

#[test]
fn json_that_was_edited_by_hand_is_read() {
    let asset = vatforge::check(case("typed_json_vat"), &[], &CheckOptions::default()).unwrap();
    assert_eq!((asset.clips.len(), asset.clips[0].frames, errors(&asset)), (1, 11, vec![]));
}

#[test]
fn invert_frame_v_reads_from_the_bottom_row_up() {
    let folder = tempfile::tempdir().unwrap();
    let asset =
        vatforge::convert_and_check(case("bottom_up"), folder.path(), &BakeOptions::default(), &rules(json!({})))
            .unwrap();
    assert_eq!((asset.clips[0].frames, errors(&asset)), (5, vec![]));
    for (time, z) in [(0.0, 0.0), (2.0 / 30.0, 0.25), (4.0 / 30.0, 0.5)] {
        let mut moment = SampleOptions::default();
        moment.time = time;
        let pose = folder.path().join(format!("{z}.glb"));
        vatforge::sample(&asset.path, &pose, &moment).unwrap();
        let wanted = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, z], [0.0, 1.0, z]];
        assert_within(2e-3, &read_mesh(&pose).primitives[0].vertices.positions, &wanted);
    }
}

#[test]
fn a_checked_conversion_is_held_to_the_limits() {
    let folder = tempfile::tempdir().unwrap();
    let strict = rules(json!({"limits": {"texture": 2}}));
    let ours =
        vatforge::convert_and_check(case("typed_json_vat"), folder.path(), &BakeOptions::default(), &strict).unwrap();
    assert!(ours.metrics.p99_error.is_some());
    let layout = options(json!({"layout": "labs3-unity"}));
    let theirs = vatforge::convert_and_check(&ours.path, folder.path().join("labs"), &layout, &strict).unwrap();
    for asset in [&ours, &theirs] {
        assert_eq!(errors(asset).iter().map(|finding| finding.rule.id()).collect::<Vec<_>>(), ["texture"]);
    }
}
