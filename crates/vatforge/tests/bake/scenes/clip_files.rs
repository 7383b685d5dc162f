use serde_json::json;

use crate::harness::{Baked, assert_within};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../testdata/cases/reported");

fn with_clips(model: &str, clips: &str) -> Result<Baked, vatforge::Error> {
    super::try_case(model, json!({"clips-from": format!("{CASES}/{clips}")}))
}

#[test]
fn vrm_files_pair_through_their_humanoid_tables() {
    let baked = with_clips("avatar1.vrm", "bow.vrma").unwrap();
    assert_eq!(baked.asset.pairings[0].joints.len(), 6);
    let greatest = |axis: usize| baked.positions(1.0).iter().map(|place| place[axis]).fold(f32::MIN, f32::max);
    assert_within(0.002, &[[greatest(1), greatest(2)]], &[[1.2, 1.0]]);
}

#[test]
fn an_ambiguous_name_is_refused_with_both_candidates() {
    let error = with_clips("ambiguous_model.glb", "ambiguous_clip.glb").err().unwrap();
    assert!(["mixamorig1:Spine", "mixamorig2:Spine"].iter().all(|name| error.cause().contains(name)), "{error}");
}
