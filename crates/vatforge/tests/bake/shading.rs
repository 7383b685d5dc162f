use std::f32::consts::FRAC_1_SQRT_2 as HALF_ROOT;

use serde_json::{Value, json};
use vatforge_gltf::Target;
use vatforge_testdata::rig::{Rig, turn};

use crate::harness::{Baked, assert_directions, assert_positions, assert_within, corners, refusal};

const UP: [f32; 3] = [0.0, 1.0, 0.0];
const FRONT: [f32; 3] = [0.0, 0.0, 1.0];

/// Two triangles on an edge along X, one facing +Z and one +Y, each with vertices of its own.
fn fold(normals: [[f32; 3]; 2]) -> Rig {
    let mut rig = Rig::default();
    let (origin, along) = ([0.0; 3], [1.0, 0.0, 0.0]);
    rig.mesh_node(None, json!({}), &[origin, along, UP, along, origin, FRONT]);
    rig.attribute("NORMAL", &normals.map(|normal| [normal; 3]).concat());
    rig.attribute("TEXCOORD_0", &[[0.0, 0.0], [0.1, 0.0], [0.0, 0.1], [0.9, 1.0], [1.0, 1.0], [1.0, 0.9f32]]);
    rig.clip("Still").keys(0, "scale", &[0.0, 1.0], &[[1.0; 3]; 2]);
    rig
}

fn points_and_splits(rig: &Rig, keys: Value) -> (usize, usize) {
    let metrics = Baked::new(rig, keys).asset.metrics;
    (metrics.points.unwrap(), metrics.splits.unwrap())
}

#[test]
fn a_hard_edge_splits_points_and_a_uv_seam_does_not() {
    let tilted = |degrees: f32| [0.0, degrees.to_radians().sin(), degrees.to_radians().cos()];
    assert_eq!(points_and_splits(&fold([FRONT, UP]), json!({})), (6, 2));
    assert_eq!(points_and_splits(&fold([FRONT, tilted(0.15)]), json!({})), (6, 2));
    assert_eq!(points_and_splits(&fold([FRONT, tilted(0.05)]), json!({})), (4, 0));
    assert_eq!(points_and_splits(&fold([FRONT, UP]), json!({"normals": "none"})), (4, 0));
}

#[test]
fn the_hard_edge_angle_replaces_the_normals_of_the_source() {
    let rig = fold([[1.0, 0.0, 0.0]; 2]);
    assert_directions(&Baked::new(&rig, json!({"hard-edge-angle": 89})).normals(0.0), &[[FRONT; 3], [UP; 3]].concat());
    let shared = [0.0, HALF_ROOT, HALF_ROOT];
    let smooth = Baked::new(&rig, json!({"hard-edge-angle": 91}));
    assert_directions(&smooth.normals(0.0), &[shared, shared, FRONT, shared, shared, UP]);
    assert_eq!(smooth.manifest.layout.points, 4);
}

#[test]
fn a_morph_without_normal_deltas_is_lit_by_recomputing() {
    let mut rig = Rig::default();
    rig.triangle_node(None, json!({}));
    let lean = rig.glb.bounded_accessor(&[[0.0; 3], [0.0; 3], [0.0, 0.0, -1.0]], Target::Vertices);
    rig.primitive()["targets"] = json!([{"POSITION": lean}]);
    rig.clip("Lean").keys(0, "weights", &[0.0, 1.0], &[[0.0], [1.0]]);
    let plain = Baked::new(&rig, json!({}));
    assert_directions(&plain.normals(1.0), &[FRONT; 3]);
    assert!(plain.finding("morph-normals").unwrap().fix.contains("--hard-edge-angle"));
    let leaning = [[0.0, HALF_ROOT, HALF_ROOT]; 3];
    assert_directions(&Baked::new(&rig, json!({"hard-edge-angle": 180})).normals(1.0), &leaning);

    rig.primitive()["attributes"].as_object_mut().unwrap().remove("NORMAL");
    assert_directions(&Baked::new(&rig, json!({})).normals(1.0), &leaning);
}

#[test]
fn a_squash_moves_normals_by_the_inverse_transpose() {
    let mut rig = Rig::default();
    rig.triangle_node(None, json!({}));
    rig.attribute("NORMAL", &[[HALF_ROOT, 0.0, HALF_ROOT]; 3]);
    rig.clip("Squash").keys(0, "scale", &[0.0, 1.0], &[[1.0; 3], [4.0, 1.0, 3.0]]);
    assert_directions(&Baked::new(&rig, json!({})).normals(1.0), &[[0.6, 0.0, 0.8]; 3]);
}

#[test]
fn a_mirrored_part_keeps_its_front_and_flips_its_handedness() {
    let mut rig = Rig::sliding();
    rig.attribute("TANGENT", &[[1f32, 0.0, 0.0, 1.0]; 3]);
    rig.glb.json["nodes"][0]["scale"] = json!([-1, 1, 1]);
    let posed = Baked::new(&rig, json!({"tangents": "on"})).posed("0", 0.0);
    let [a, b, c] = [0, 1, 2].map(|corner| glam::Vec3::from(corners(&posed, |vertices| &vertices.positions)[corner]));
    assert_positions(&[(b - a).cross(c - a).into()], &[FRONT]);
    assert_directions(&corners(&posed, |vertices| &vertices.normals), &[FRONT; 3]);
    assert_within(0.008, &corners(&posed, |vertices| &vertices.tangents), &[[-1.0, 0.0, 0.0, -1.0]; 3]);
}

fn normal_mapped(uv_set: usize) -> Rig {
    let mut rig = Rig::default();
    rig.triangle_node(None, json!({}));
    for set in 0..=uv_set {
        rig.attribute(&format!("TEXCOORD_{set}"), &[[0.0, 1.0], [1.0, 1.0], [0.0, 0f32]]);
    }
    // Only its first bytes are a PNG's, so that decoding it would fail.
    let image = rig.glb.view(b"\x89PNG\r\n\x1a\nnot decoded");
    rig.glb.push("images", json!({"bufferView": image, "mimeType": "image/png"}));
    rig.glb.push("textures", json!({"source": 0}));
    rig.primitive()["material"] =
        rig.glb.push("materials", json!({"normalTexture": {"index": 0, "texCoord": uv_set}})).into();
    rig.clip("Turn").keys(0, "rotation", &[0.0, 1.0], &[turn(0.0), turn(90.0)]);
    rig
}

#[test]
fn a_normal_map_gets_tangents_that_turn_with_the_mesh() {
    let baked = Baked::new(&normal_mapped(0), json!({}));
    assert_within(0.008, &corners(&baked.posed("0", 1.0), |vertices| &vertices.tangents), &[[0.0, 1.0, 0.0, 1.0]; 3]);
    for without in [Baked::new(&normal_mapped(0), json!({"tangents": "off"})), Baked::new(&Rig::sliding(), json!({}))] {
        assert!(without.manifest.tangent.is_none() && without.mesh().primitives[0].vertices.tangents.is_empty());
    }
}

#[test]
fn a_uv_set_that_makes_way_for_the_index_takes_its_material_along() {
    let baked = Baked::new(&normal_mapped(1), json!({}));
    let mesh = baked.mesh();
    assert_eq!(mesh.appearance.normal_map_uv_set(0), Some(2));
    assert_eq!(corners(&mesh, |vertices| &vertices.uv_sets[2]), [[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]]);
    assert!(baked.finding("uv-set-displaced").unwrap().fix.contains("--index-uv 2"));
    assert_eq!(Baked::new(&normal_mapped(1), json!({"index-uv": 2})).finding("uv-set-displaced"), None);
}

#[test]
fn packed_normals_need_no_texture_and_sixteen_exact_bits() {
    let rig = fold([[0.6, 0.0, 0.8], [0.0, -0.8, -0.6]]);
    for format in ["auto", "exr32", "png16", "png8x2"] {
        let baked = Baked::new(&rig, json!({"normals": "packed", "position-format": format}));
        assert_within(0.012, &baked.normals(0.0)[2..4], &[[0.6, 0.0, 0.8], [0.0, -0.8, -0.6]]);
        assert!((0.01..0.66).contains(&baked.asset.metrics.max_normal_degrees.unwrap()));
        assert_eq!(baked.asset.textures.len(), 1);
    }
    for format in ["exr16", "png8"] {
        assert!(
            refusal(&rig, json!({"normals": "packed", "position-format": format})).cause().contains("16 exact bits")
        );
    }
}
