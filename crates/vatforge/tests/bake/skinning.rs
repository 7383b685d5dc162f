use serde_json::json;
use vatforge::Severity;
use vatforge_gltf::Target;
use vatforge_testdata::rig::{Rig, TRIANGLE, turn};

use crate::harness::{Baked, assert_positions};

const BOTH: [[u16; 4]; 3] = [[0, 1, 0, 0]; 3];
const FIRST: [f32; 4] = [1.0, 0.0, 0.0, 0.0];
const SECOND: [f32; 4] = [0.0, 1.0, 0.0, 0.0];

#[test]
fn weights_are_divided_by_their_sum() {
    let mut rig = Rig::skinned(&[(BOTH, [[0.49, 0.49, 0.0, 0.0], FIRST, SECOND])]);
    rig.glb.json["nodes"][0]["translation"] = json!([100, 0, 0]);
    let baked = Baked::new(&rig, json!({}));
    assert_positions(&baked.positions(1.0), &[[0.5, 0.5, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0]]);
    assert_eq!(baked.finding("weights").map(|found| (found.severity, found.count)), Some((Severity::Warning, 1)));
}

#[test]
fn a_vertex_without_weight_follows_its_first_joint() {
    let baked = Baked::new(&Rig::skinned(&[([[1, 0, 0, 0]; 3], [[0.0; 4], SECOND, SECOND])]), json!({}));
    assert_positions(&baked.positions(1.0), &[[0.0, 1.0, 0.0], [2.0, 0.0, 0.0], [1.0, 1.0, 0.0]]);
    assert_eq!(baked.finding("weights").unwrap().count, 1);
}

#[test]
fn every_influence_set_counts() {
    let sets = [(BOTH, [[0.25, 0.0, 0.0, 0.0]; 3]), (BOTH, [[0.0; 4]; 3]), (BOTH, [[0.0, 0.75, 0.0, 0.0]; 3])];
    let baked = Baked::new(&Rig::skinned(&sets), json!({}));
    assert_positions(&baked.positions(1.0)[..1], &[[0.25, 0.75, 0.0]]);
    assert_eq!(baked.finding("weights"), None);
}

#[test]
fn a_joint_out_of_range_is_harmless_without_weight() {
    let baked = Baked::new(&Rig::skinned(&[([[0, 999, 65535, 7]; 3], [FIRST; 3])]), json!({}));
    assert_positions(&baked.positions(1.0)[..1], &[[1.0, 0.0, 0.0]]);
}

#[test]
fn the_armature_moves_a_skin_and_the_skinned_node_does_not() {
    let mut rig = Rig::skinned(&[(BOTH, [FIRST; 3])]);
    rig.glb.json["scenes"][0]["nodes"] = json!([2]);
    rig.glb.node(None, json!({"children": [0, 1], "scale": [0.01, 0.01, 0.01], "rotation": turn(90.0)}));
    rig.glb.json["nodes"][2]["translation"] = json!([7, 8, 9]);
    let wanted = [[0.0, 0.01, 0.0], [0.0, 0.02, 0.0], [-0.01, 0.01, 0.0]];
    assert_positions(&Baked::new(&rig, json!({})).positions(1.0), &wanted);
}

#[test]
fn inverse_bind_matrices_come_before_the_joint() {
    let mut rig = Rig::skinned(&[(BOTH, [FIRST; 3])]);
    let back_by_one = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., -1., 0., 0., 1f32];
    rig.glb.json["skins"][0]["inverseBindMatrices"] = rig.glb.accessor(&[back_by_one; 2], Target::Other).into();
    rig.glb.json["nodes"][0]["rotation"] = json!(turn(90.0));
    assert_positions(
        &Baked::new(&rig, json!({})).positions(1.0),
        &[[1.0, -1.0, 0.0], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0]],
    );
}

#[test]
fn a_copy_without_the_skin_is_rigid() {
    let mut rig = Rig::skinned(&[(BOTH, [FIRST; 3])]);
    rig.glb.node(None, json!({"mesh": 0, "translation": [0, 0, 5]}));
    let positions = Baked::new(&rig, json!({})).positions(1.0);
    assert_positions(&[positions[0], positions[3]], &[[1.0, 0.0, 0.0], [0.0, 0.0, 5.0]]);
}

#[test]
fn parts_that_touch_at_rest_but_move_apart_share_no_points() {
    let mut rig = Rig::skinned(&[(BOTH, [FIRST; 3])]);
    rig.triangle_node(None, json!({"skin": 0}));
    rig.attribute("JOINTS_0", &BOTH);
    rig.attribute("WEIGHTS_0", &[SECOND; 3]);
    let baked = Baked::new(&rig, json!({}));
    assert_eq!(baked.manifest.layout.points, 6);
    assert_positions(&baked.positions(0.0), &[TRIANGLE; 2].concat());
    assert_positions(&[baked.positions(1.0)[0], baked.positions(1.0)[3]], &[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
}

#[test]
fn sparse_morphs_use_the_weights_of_the_node_and_come_before_the_skin() {
    let mut rig = Rig::skinned(&[(BOTH, [FIRST; 3])]);
    let (rows, values) = (rig.glb.view(&[1, 0]), rig.glb.view([2f32, 0.0, 0.0].map(f32::to_le_bytes).as_flattened()));
    let empty = json!({"componentType": 5126, "count": 3, "type": "VEC3"});
    let mut sparse = empty.clone();
    sparse["sparse"] =
        json!({"count": 1, "indices": {"bufferView": rows, "componentType": 5123}, "values": {"bufferView": values}});
    let targets = [empty, sparse].map(|accessor| json!({"POSITION": rig.glb.push("accessors", accessor)}));
    rig.primitive()["targets"] = json!(targets);
    rig.glb.json["meshes"][0]["weights"] = json!([1, 1]);
    rig.glb.json["nodes"][2]["weights"] = json!([1, 0.5]);
    rig.glb.json["nodes"][0]["rotation"] = json!(turn(90.0));
    assert_positions(&Baked::new(&rig, json!({})).positions(1.0), &[[1.0, 0.0, 0.0], [1.0, 2.0, 0.0], [0.0, 0.0, 0.0]]);
}
