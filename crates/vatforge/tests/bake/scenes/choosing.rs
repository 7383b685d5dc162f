use serde_json::json;
use vatforge::Input;
use vatforge_testdata::rig::Rig;

use super::{MODES, case, try_case};
use crate::harness::{Baked, assert_within, options, refusal};

fn centre(corners: &[[f32; 3]]) -> [f32; 3] {
    let along = |axis: usize| corners.iter().map(move |corner| corner[axis]);
    [0, 1, 2].map(|axis| along(axis).fold(f32::MAX, f32::min).midpoint(along(axis).fold(f32::MIN, f32::max)))
}

#[test]
fn a_scene_is_chosen_by_name_or_index() {
    for scene in [json!("Hero"), json!(1)] {
        let baked = case("second_scene.glb", json!({"scene": scene}));
        let heights = [0.0, baked.manifest.clips[0].duration].map(|time| centre(&baked.positions(time))[1]);
        assert_within(0.002, &[heights], &[[3.0, 4.0]]);
        assert!(baked.finding("still-clip").is_none());
    }
    let bytes = include_bytes!("../../../../../testdata/cases/reported/second_scene.glb");
    let in_memory = vatforge::bake_to_memory(Input::bytes("a.glb", *bytes), &options(json!({"scene": "Hero"})));
    assert!(in_memory.unwrap().asset.findings.iter().all(|finding| finding.rule != "still-clip"));

    assert!(try_case("second_scene.glb", json!({"scene": "Heor"})).err().unwrap().to_string().contains("Hero"));
    for other in ["hidden_parent.fbx", "spline_xform.usda"] {
        assert!(try_case(other, json!({"scene": "Hero"})).err().unwrap().cause().contains("only for glTF"));
    }
}

#[test]
fn one_clip_for_each_object_merges_into_one() {
    for mode in MODES {
        let end = |node: &str| {
            let baked = case("clip_per_object.glb", json!({"merge-clips": "all", "mode": mode, "include": node}));
            let [clip] = &baked.manifest.clips[..] else { panic!("{:?}", baked.manifest.clips) };
            assert_eq!((&*clip.name, clip.duration), ("all", 1.0));
            centre(&baked.posed("all", 0.9999).primitives[0].vertices.positions)
        };
        assert_within(0.003, &[[end("body")[0], end("flash")[1]]], &[[1.0, 4.0]]);
    }
}

#[test]
fn only_the_chosen_clips_are_merged_and_two_that_disagree_are_refused() {
    let mut rig = Rig::default();
    let node = rig.triangle_node(None, json!({"name": "door"}));
    for (name, to) in [("Left", -1.0), ("Right", 1.0)] {
        rig.clip(name);
        rig.keys(node, "translation", &[0.0, 1.0], &[[0.0; 3], [to, 0.0, 0.0]]);
    }
    rig.clip("Grow");
    rig.keys(node, "scale", &[0.0, 2.0], &[[1.0; 3], [3.0; 3]]);

    let baked = Baked::new(&rig, json!({"merge-clips": "Open", "clips": ["Right", "Grow"]})).checked();
    let moved = |[x, y, z]: [f32; 3]| [2.0 * x + 1.0, 2.0 * y, 2.0 * z];
    assert_within(1e-4, &baked.positions(1.0), &baked.positions(0.0).into_iter().map(moved).collect::<Vec<_>>());
    let error = refusal(&rig, json!({"merge-clips": "Open"})).to_string();
    assert!(["Left", "Right", "door"].iter().all(|word| error.contains(word)), "{error}");
}
