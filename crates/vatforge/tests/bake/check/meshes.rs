use vatforge::Severity;
use vatforge_gltf::Vertices;
use vatforge_package::Primitive;
use vatforge_testdata::rig::TRIANGLE;

use super::*;

fn with_uvs(edit: impl Fn(&mut Vec<Vec<[f32; 2]>>)) -> Baked {
    let baked = Baked::new(&turning(), json!({}));
    baked.edit_mesh(|mesh| edit(&mut mesh.primitives[0].vertices.uv_sets));
    baked
}

/// Writes the turning triangle's mesh by hand, so that it can have what a bake never writes.
fn with_document(edit: impl Fn(&mut Rig)) -> Baked {
    let (baked, mut rig) = (Baked::new(&turning(), json!({})), Rig::default());
    rig.triangle_node(None, json!({}));
    rig.attribute("TEXCOORD_1", &baked.mesh().primitives[0].vertices.uv_sets[1]);
    edit(&mut rig);
    fs::write(baked.file("model_mesh.glb"), rig.to_glb()).unwrap();
    baked
}

/// Gives every corner a vertex of its own, with the triangles backwards and their corners turned.
fn unweld(primitive: &mut Primitive) {
    fn pick<T: Copy>(values: &[T], order: &[u32]) -> Vec<T> {
        order.iter().filter_map(|&vertex| values.get(vertex as usize).copied()).collect()
    }
    let order: Vec<u32> = primitive.triangles.iter().rev().flat_map(|&[a, b, c]| [b, c, a]).collect();
    let old = &primitive.vertices;
    primitive.vertices = Vertices {
        positions: pick(&old.positions, &order),
        normals: pick(&old.normals, &order),
        tangents: pick(&old.tangents, &order),
        uv_sets: old.uv_sets.iter().map(|uvs| pick(uvs, &order)).collect(),
        color_sets: Vec::new(),
        custom: Vec::new(),
    };
    primitive.triangles = (0..order.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect();
}

#[test]
fn a_reordered_and_split_mesh_has_the_same_errors() {
    let baked = walking_scout(json!({}));
    let before = baked.check().metrics;
    baked.edit_mesh(|mesh| {
        mesh.primitives.reverse();
        mesh.primitives.iter_mut().for_each(unweld);
    });
    let asset = baked.check();
    assert_eq!((broken(&asset), asset.metrics.rms_error), (vec!["stale"], before.rms_error));
}

#[test]
fn slightly_rounded_positions_still_find_their_points() {
    let baked = walking_scout(json!({"max-error": "1mm"}));
    baked.edit_mesh(|mesh| {
        let values = mesh.primitives.iter_mut().flat_map(|one| one.vertices.positions.as_flattened_mut());
        values.for_each(|value| *value = (*value * 16384.0).round() / 16384.0);
    });
    assert_eq!(broken(&baked.check_with(json!({"limits": {"bounds": "0.1mm"}}))), ["stale"]);
}

#[test]
fn each_way_to_spoil_the_index_uv_is_found_without_the_source() {
    let says = |words, count, baked: Baked| {
        assert_eq!(said(&baked.check_alone(), "index-uv", words).count, count);
        assert!(broken(&baked.check()).contains(&"stale"));
    };
    says("is missing", 3, with_uvs(|sets| sets.truncate(1)));
    says("points at no texel", 1, with_uvs(|sets| sets[1][0] = [1.0, 0.5]));
    says("by up to 0.150 texels", 1, with_uvs(|sets| sets[1][0][0] += 0.05));
    says("a vertex elsewhere", 1, with_uvs(|sets| sets[1][0] = sets[1][1]));
    let nudged = with_uvs(|sets| sets[1][0][0] += 0.05);
    assert_eq!(broken(&nudged.check_with(json!({"limits": {"index-uv": 0.2}}))), ["stale"]);
}

#[test]
fn swapped_index_uvs_are_found_with_the_source() {
    assert!(broken(&with_uvs(|sets| sets[1].swap(1, 2)).check()).contains(&"position-error"));
}

#[test]
fn quantized_index_uvs_pass_only_by_a_stated_limit() {
    let baked = with_document(|rig| {
        rig.attribute("TEXCOORD_1", &[[10923u16, 32768], [32768, 32768], [54613, 32768]])["normalized"] = true.into();
    });
    said(&baked.check(), "index-uv", "quantized");
    assert_eq!(broken(&baked.check_with(json!({"limits": {"index-uv": 0.01}}))), ["stale"]);
}

#[test]
fn two_normals_on_one_texel_are_a_lost_hard_edge() {
    let baked = Baked::new(&turning(), json!({}));
    baked.edit_mesh(|mesh| {
        let mut back = mesh.primitives[0].clone();
        back.vertices.normals[0] = [0.0, 1.0, 0.0];
        mesh.primitives.push(back);
    });
    assert_eq!(said(&baked.check_alone(), "hard-edges", "90.0 degrees").count, 1);
    assert_eq!(broken(&baked.check_with(json!({"limits": {"hard-edges": 91}}))), ["stale"]);
}

#[test]
fn whatever_keeps_a_mesh_from_being_static_is_named() {
    assert_eq!(broken(&with_document(|_| {}).check()), ["stale"]);
    let says = |words, edit: fn(&mut Rig)| _ = said(&with_document(edit).check_alone(), "static-mesh", words);
    says("a skin", |rig| _ = rig.glb.push("skins", json!({"joints": [0]})));
    says("an animation", |rig| _ = rig.clip("Idle").keys(0, "scale", &[0.0], &[[1.0; 3]]));
    says("a morph target", |rig| rig.primitive()["targets"] = json!([{"POSITION": 0}]));
    says("moved, turned or scaled", |rig| rig.newest("nodes")["scale"] = json!([2, 2, 2]));
    says("no triangles", |rig| rig.primitive()["mode"] = 0.into());
}

#[test]
fn a_missing_mesh_hides_no_fault_of_a_texture() {
    let baked = Baked::new(&turning(), json!({}));
    ["model_mesh.glb", "model_nrm.png"].into_iter().for_each(|file| fs::remove_file(baked.file(file)).unwrap());
    let asset = baked.check();
    assert_eq!((broken(&asset), said(&asset, "stale", "").count), (vec!["stale", "static-mesh", "texture"], 2));
}

#[test]
fn lost_and_flipped_triangles_are_counted() {
    let baked = walking_scout(json!({}));
    baked.edit_mesh(|mesh| {
        mesh.primitives[0].triangles.drain(10..12);
        mesh.primitives[0].triangles[20].swap(0, 1);
    });
    said(&baked.check(), "topology", "lacks 3 of the source's triangles, and has 1");
    assert_eq!(broken(&baked.check_with(json!({"limits": {"topology": 3}}))), ["stale"]);
}

#[test]
fn half_float_uvs_are_an_error_only_where_they_are_forced() {
    let mut rig = Rig::default();
    let positions: Vec<[f32; 3]> = (0..1000).flat_map(|z| TRIANGLE.map(|[x, y, _]| [x, y, z as f32])).collect();
    rig.mesh_node(None, json!({}), &positions);
    let severity = |columns: u32, half_uvs: bool| {
        let baked = Baked::new(&rig, json!({"rest-pose": true, "columns": columns}));
        said(&baked.check_with(json!({"half-uvs": half_uvs})), "uv-half-precision", "").severity
    };
    assert_eq!(
        [severity(3000, false), severity(3000, true), severity(1000, true)],
        [Severity::Warning, Severity::Error, Severity::Note]
    );
}

#[test]
fn pieces_that_unreal_would_weld_are_found_by_the_bake_and_the_check() {
    let mut rig = Rig::default();
    // The pieces share a corner, which is the last point of one and the first of the next.
    let [_, falling] =
        [0.0, 1.0].map(|x| rig.mesh_node(None, json!({}), &[[x, 0.0, 0.0], [x + 0.5, -1.0, 0.0], [x + 1.0, 0.0, 0.0]]));
    rig.clip("Fall").keys(falling, "translation", &[0.0, 1.0], &[[0.0; 3], [0.0, -1.0, 0.0]]);
    let found = |keys: Value| {
        let baked = Baked::new(&rig, keys);
        let weld = |asset: &Asset| asset.findings.iter().find(|one| one.rule == "uv-weld").map(|one| one.severity);
        assert_eq!(weld(&baked.asset), weld(&baked.check()));
        weld(&baked.asset)
    };
    assert_eq!(found(json!({"mode": "soft", "target": "unreal"})), None);
    assert_eq!(found(json!({"mode": "soft", "target": "unreal", "columns": 4096})), Some(Severity::Error));
    assert_eq!(found(json!({"mode": "soft", "target": "godot", "columns": 4096})), None);
    assert_eq!(found(json!({"columns": 4096})), Some(Severity::Warning));

    let whole = Baked::new(&turning(), json!({"target": "unreal", "columns": 1024}));
    assert_eq!(said(&whole.asset, "uv-weld", "none were found").severity, Severity::Warning);
}

#[test]
fn lods_and_the_shadow_mesh_are_held_to_the_full_mesh() {
    let baked = walking_scout(json!({"lods": [0.5], "shadow-mesh": true, "fps": 5}));
    assert_eq!(broken(&baked.check_alone()), [""; 0]);
    for file in baked.manifest.mesh_files().skip(1) {
        let mut mesh = crate::harness::read_mesh(&baked.file(file));
        mesh.primitives[0].vertices.positions[0][1] += 0.01;
        fs::write(baked.file(file), mesh.to_glb().unwrap()).unwrap();
        assert_eq!(said(&baked.check_alone(), "index-uv", &format!("{file}\": the full mesh")).count, 1);
    }
}
