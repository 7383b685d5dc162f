//! In bone mode, a LOD's vertices may follow fewer joints than the full mesh's.

use std::fs;

use serde_json::{Value, json};
use vatforge::{Asset, SampleOptions, Severity};
use vatforge_package::{Package, StaticMesh};
use vatforge_testdata::rig::Rig;

use crate::harness::{Baked, assert_within, corners, read_mesh};

/// Adds four triangles around the middle of a square, which stands 0.5 m above its corners.
fn add_tent(rig: &mut Rig, name: &str, left: f32, weights: [[f32; 4]; 5]) {
    let places = [[0.0; 3], [4.0, 0.0, 0.0], [4.0, 4.0, 0.0], [0.0, 4.0, 0.0], [2.0, 2.0, 0.5]];
    rig.mesh_node(None, json!({"name": name, "skin": 0}), &places.map(|[x, y, z]| [left + x, y, z]));
    rig.attribute("NORMAL", &[[0f32, 0.0, 1.0]; 5]);
    rig.attribute("JOINTS_0", &[[0u16, 1, 2, 0]; 5]);
    rig.attribute("WEIGHTS_0", &weights);
    rig.indices(&[0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4]);
}

/// Three joints, which go to these places in 1 s.
fn skeleton(places: [[f32; 3]; 3]) -> Rig {
    let mut rig = Rig::default();
    let joints = [(); 3].map(|()| rig.glb.node(None, json!({})));
    rig.glb.push("skins", json!({"joints": joints}));
    rig.clip("Part");
    for (joint, place) in joints.into_iter().zip(places) {
        rig.keys(joint, "translation", &[0.0, 1.0], &[[0.0; 3], place]);
    }
    rig
}

/// Without its weakest joint, a vertex has three quarters and one quarter of the others.
const WEIGHTS: [f32; 4] = [0.675, 0.225, 0.1, 0.0];

/// The weakest joint goes sideways by some metres, and so takes the tent a tenth of that way.
fn tent(sideways: f32) -> Rig {
    let mut rig = skeleton([[1.0, 0.0, 0.0], [9.0, 0.0, 0.0], [3.0, sideways, 0.0]]);
    add_tent(&mut rig, "tent", 0.0, [WEIGHTS; 5]);
    rig
}

fn with_lod(rig: &Rig, mut keys: Value) -> Baked {
    (keys["mode"], keys["lods"]) = ("bone".into(), json!([0.5]));
    keys.as_object_mut().unwrap().entry("position-format").or_insert("exr15".into());
    let baked = Baked::new(rig, keys);
    assert_eq!(errors(&baked), [""; 0]);
    baked
}

fn errors(baked: &Baked) -> Vec<String> {
    let Asset { findings, .. } = vatforge::check(&baked.asset.path, &[], &Default::default()).unwrap();
    let errors = findings.into_iter().filter(|one| one.severity == Severity::Error && one.rule != "stale");
    errors.map(|finding| finding.message).collect()
}

/// Where the LOD has each of its triangles' corners at the clip's end, less where its mesh has them.
fn travels(baked: &Baked) -> Vec<[f32; 3]> {
    let (path, mut options) = (baked.folder.path().join("lod.glb"), SampleOptions::default());
    (options.lod, options.time) = (1, 1.0);
    vatforge::sample(&baked.asset.path, &path, &options).unwrap();
    let [posed, still] =
        [path, baked.file("model_lod1.glb")].map(|path| corners(&read_mesh(&path), |all| &all.positions));
    posed.iter().zip(still).map(|(posed, still)| [0, 1, 2].map(|axis| posed[axis] - still[axis])).collect()
}

#[test]
fn a_joint_is_dropped_when_that_costs_little_and_the_cost_is_in_the_error() {
    let baked = with_lod(&tent(5.5), json!({"lod-fov": 90, "lod-height": 1000, "shadow-mesh": true}));
    assert_within(1e-3, &baked.positions(1.0)[..1], &[[3.0, 0.55, 0.0]]);
    assert_within(1e-3, &travels(&baked), &[[3.0, 0.0, 0.0]; 6]);
    // The lost peak alone would be 0.5 m, and a metre is one pixel from 500 m.
    let lod = &baked.asset.lods[0];
    assert!(
        lod.influences == Some(2) && (lod.error - 0.55).abs() < 1e-3 && (lod.distance - 275.0).abs() < 0.5,
        "{lod:?}"
    );
}

#[test]
fn a_lod_keeps_its_joints_when_dropping_one_would_show_or_an_older_format_is_named() {
    let costly = with_lod(&tent(7.0), json!({}));
    assert_within(1e-3, &travels(&costly), &[[3.0, 0.7, 0.0]; 6]);
    assert_eq!((costly.asset.lods[0].influences, costly.asset.lods[0].error as f32), (Some(3), 0.5));
    let named = with_lod(&tent(5.5), json!({"position-format": "png8x2"}));
    assert_within(1e-3, &travels(&named), &[[3.0, 0.55, 0.0]; 6]);
    assert_eq!((named.asset.lods[0].influences, named.manifest.layout.points), (None, 1));
}

#[test]
fn a_vertex_that_needs_its_joints_does_not_make_the_others_keep_theirs() {
    let mut rig = skeleton([[1.0, 0.0, 0.0], [9.0, 0.0, 0.0], [3.0, 4.0, 0.0]]);
    add_tent(&mut rig, "tent", 0.0, [[0.6, 0.2, 0.2, 0.0], WEIGHTS, WEIGHTS, WEIGHTS, WEIGHTS]);
    let baked = with_lod(&rig, json!({}));
    // Without the third joint, the first corner would be 0.8 m off, and the others are 0.4 m off.
    let mut sideways: Vec<i32> = travels(&baked).iter().map(|travel| (10.0 * travel[1]).round() as i32).collect();
    sideways.sort_unstable();
    sideways.dedup();
    assert_eq!((sideways, baked.asset.lods[0].influences), (vec![0, 8], Some(3)));
}

#[test]
fn the_bounds_hold_a_lod_that_leaves_the_full_mesh_s_box() {
    let mut rig = skeleton([[0.0, 8.0, 0.0], [8.0, 8.0, 0.0], [2.0, 3.0, 0.0]]);
    add_tent(&mut rig, "tent", 0.0, [WEIGHTS; 5]);
    // The full mesh goes 7.5 m along Y and the LOD 8 m, and the tent is 4 m long.
    assert!((12.0..12.01).contains(&with_lod(&rig, json!({})).manifest.bounds.max[1]));
}

/// Two parts that meet along an edge.
fn two_tents(second: [f32; 4]) -> Rig {
    let mut rig = skeleton([[1.0, 0.0, 0.0], [1.0, 0.2, 0.0], [1.0, -0.2, 0.0]]);
    add_tent(&mut rig, "left", 0.0, [[0.1, 0.4501, 0.4499, 0.0]; 5]);
    add_tent(&mut rig, "right", 4.0, [second; 5]);
    rig
}

#[test]
fn no_crack_opens_between_parts_whose_weights_would_be_cut_differently() {
    let parts = json!({"parts": ["right"]});
    let alike = with_lod(&two_tents([0.1, 0.4501, 0.4499, 0.0]), parts.clone());
    assert_within(1e-3, &travels(&alike), &[[1.0, 0.2, 0.0]; 12]);
    // Each section has its own list, and that one cut to one and to two joints.
    assert_eq!(alike.manifest.sections.iter().map(|section| section.first_point).collect::<Vec<_>>(), [0, 3]);
    // With one joint each, these would go 0.2 m in opposite ways.
    let unlike = with_lod(&two_tents([0.1, 0.4499, 0.4501, 0.0]), parts);
    assert_within(1e-3, &travels(&unlike), &[[1.0, 0.0, 0.0]; 12]);
    assert_eq!([alike, unlike].map(|baked| baked.asset.lods[0].influences), [Some(1), Some(2)]);
}

#[test]
fn a_budget_counts_the_shorter_lists() {
    let keys = |budget: &str| json!({"budget": budget, "max-fps": 3, "position-format": "exr15"});
    let mut rig = tent(5.5);
    rig.clip("Hop").keys(0, "translation", &[0.0, 0.5, 1.0], &[[0.0; 3], [0.0, 0.0, 0.01], [0.0; 3]]);
    // Two clips of 2 frames and the pivots, for 3 joints, and 3 lists of up to 3 influences. A frame more takes 48 bytes.
    let least = 5 * 3 * 16 + 3 * 3 * 4;
    assert_eq!(with_lod(&rig, keys(&format!("{}B", least + 47))).asset.metrics.gpu_bytes, Some(least));
    assert_eq!(with_lod(&rig, keys(&format!("{}B", least + 48))).asset.metrics.gpu_bytes, Some(least + 48));
}

fn errors_after(baked: &Baked, edit: impl Fn(&mut Value, &mut StaticMesh)) -> String {
    let (lod_file, path) = (baked.file("model_lod1.glb"), &baked.asset.path);
    let saved = [fs::read(path).unwrap(), fs::read(&lod_file).unwrap()];
    let mut manifest = serde_json::to_value(Package::open(path.as_ref()).unwrap().manifest).unwrap();
    let mut mesh = read_mesh(&lod_file);
    edit(&mut manifest, &mut mesh);
    fs::write(path, manifest.to_string()).unwrap();
    fs::write(&lod_file, mesh.to_glb().unwrap()).unwrap();
    let found = errors(baked).join("\n");
    fs::write(path, &saved[0]).and_then(|()| fs::write(&lod_file, &saved[1])).unwrap();
    found
}

#[test]
fn check_plays_the_shorter_lists() {
    let baked = with_lod(&tent(5.5), json!({}));
    assert_eq!(errors_after(&baked, |_, _| {}), "");
    assert!(errors_after(&baked, |it, _| it["lods"][0]["error"] = 0.54.into()).contains("over its stated error"));
    assert!(errors_after(&baked, |it, _| it["lods"][0]["influences"] = 1.into()).contains("has more on 4 vertices"));
    assert!(
        errors_after(&baked, |it, _| it["lods"][0]["influences"] = Value::Null).contains("no such place and texel")
    );
    assert!(errors_after(&baked, |_, lod| lod.primitives[0].vertices.positions[0][2] = 1.0).contains("no such place"));

    let baked = with_lod(&two_tents([0.1, 0.4501, 0.4499, 0.0]), json!({"parts": ["right"]}));
    let give_the_left_its_full_list = |_: &mut Value, lod: &mut StaticMesh| {
        let layout = &baked.manifest.layout;
        let uvs = lod.primitives[0].vertices.uv_sets[1].iter_mut();
        uvs.filter(|uv| layout.point_at(**uv) < Some(3)).for_each(|uv| *uv = layout.index_uv(0));
    };
    assert!(errors_after(&baked, give_the_left_its_full_list).contains("crack"));
}
