//! Soft bakes that are packed tightly, and the cap on fetches.

use glam::Vec3;
use serde_json::json;
use vatforge::Mode;
use vatforge_package::manifest::Normals;
use vatforge_testdata::rig::{Rig, turn};

use crate::harness::{Baked, assert_within, corners, options, refusal};
use crate::sheet::{bake, checked, sheet, worst_errors};

/// Of the sheet's 12 columns of 12 points, 9 move.
const MOVING: u32 = 9 * 12;

#[test]
fn a_moving_point_takes_six_bytes_a_frame_and_the_still_ones_share_a_texel() {
    let baked = bake(&sheet(), json!({"position-format": "png11"}));
    assert_eq!((baked.manifest.layout.points, &baked.manifest.still_points[..]), (MOVING + 1, &[0][..]));
    // 109 texels take 55 pixels of normals.
    assert_eq!(baked.asset.metrics.gpu_bytes, Some((109 + 55) * 4 * 61));
    assert_eq!(baked.asset.metrics.fetches_per_vertex, Some(4));
    assert_eq!(baked.manifest.requires, ["paired-directions"]);
    // Only Z moves, by under 0.2 m either way, in 1024 steps.
    let (metres, degrees) = worst_errors(&baked);
    assert!(metres <= 0.2 / 1024.0 && degrees <= 0.7, "{metres} {degrees}");
    let (ours, theirs) = (&baked.asset.metrics, checked(&baked).metrics);
    assert!((ours.max_error.unwrap() - theirs.max_error.unwrap()).abs() < 1e-6);
    assert!((ours.max_normal_degrees.unwrap() - theirs.max_normal_degrees.unwrap()).abs() < 0.01);
}

#[test]
fn a_zero_offset_is_exact_in_every_format() {
    for format in ["exr16", "exr32", "png16", "png8", "png8x2", "png11"] {
        let baked = bake(&sheet(), json!({"position-format": format, "max-error": "1%"}));
        let rests = corners(&baked.mesh(), |vertices| &vertices.positions);
        assert_eq!(baked.positions(0.0), rests, "{format}");
        let played = rests.iter().zip(baked.positions(0.51));
        assert!(played.filter(|(rest, _)| rest[0] < 0.25).all(|(rest, played)| *rest == played), "{format}");
    }
}

#[test]
fn the_search_packs_any_format_but_a_named_one_of_version_1_stays_plain() {
    let fine = bake(&sheet(), json!({"mode": "auto", "max-error": "0.01mm", "fps": 30, "max-fetches": 6}));
    assert_eq!((fine.asset.textures[0].format.as_str(), fine.manifest.layout.points), ("png8x2", MOVING + 1));
    assert!(worst_errors(&fine).0 <= 1e-5);
    for keys in
        [json!({}), json!({"mode": "soft", "budget": "1MiB"}), json!({"mode": "auto", "position-format": "exr16"})]
    {
        let plain = bake(&sheet(), keys);
        assert_eq!((plain.manifest.layout.points, plain.manifest.requires.len()), (144, 0));
    }
}

#[test]
fn normals_that_never_turn_have_no_texture_and_are_still_checked() {
    let baked = bake(&Rig::sliding(), json!({"position-format": "png11"}));
    assert_eq!((baked.manifest.normal.clone(), baked.asset.textures.len()), (Some(Normals::Mesh), 1));
    assert_eq!(baked.normals(0.5), [[0.0, 0.0, 1.0]; 3]);
    assert_eq!(checked(&baked).metrics.max_normal_degrees, Some(0.0));
}

#[test]
fn each_part_has_a_still_point_of_its_own() {
    let mut rig = sheet();
    for name in ["post", "wall"] {
        rig.triangle_node(None, json!({"name": name, "translation": [0, 0, name.as_bytes()[0] / 100]}));
    }
    for keys in [json!({"position-format": "png11"}), json!({"mode": "basis"})] {
        let mut keys = keys;
        keys["part"] = json!(["post", "wall"]);
        let baked = bake(&rig, keys);
        let sections = baked.manifest.still_points.iter().map(|&point| baked.manifest.section_at(point).unwrap());
        assert_eq!(sections.collect::<Vec<_>>(), [0, 1, 2]);
        checked(&baked);
    }
}

#[test]
fn packed_packages_convert_to_another_layout_with_their_own_normals() {
    for keys in [json!({"position-format": "png11"}), json!({"mode": "basis"})] {
        let baked = bake(&sheet(), keys);
        let [export, back] = ["export", "back"].map(|name| baked.folder.path().join(name));
        let layout = options(json!({"layout": "labs3-unreal", "position-format": "exr32"}));
        vatforge::convert(&baked.asset.path, &export, &layout).unwrap();
        let asset = vatforge::convert(&export, &back, &options(json!({"position-format": "exr32"}))).unwrap();
        let converted = Baked { asset, folder: tempfile::tempdir().unwrap(), manifest: baked.manifest.clone() };
        assert_within(1e-4, &converted.positions(0.5), &baked.positions(0.5));
        let turns = converted.normals(0.5).into_iter().zip(baked.normals(0.5));
        assert!(turns.map(|(a, b)| Vec3::from(a).distance(b.into())).all(|chord| chord < 0.02));
    }
}

#[test]
fn the_cap_on_fetches_bounds_the_search() {
    let rig = Rig::skinned(&[([[0, 1, 0, 0]; 3], [[0.5, 0.5, 0.0, 0.0]; 3])]);
    let capped = bake(&rig, json!({"mode": "auto", "max-fetches": 7}));
    assert!(capped.asset.mode != Some(Mode::Bone) && capped.asset.metrics.fetches_per_vertex <= Some(7));
    assert!(capped.finding("bone-refused").unwrap().fix.contains("--max-fetches"));
    // Fifteen bits miss this limit, and a plate of many points is far smaller as one joint.
    let mut plate = Rig::default();
    let fan: Vec<[f32; 3]> =
        (0..300).map(|corner| [(corner / 3) as f32 / 99.0, (corner % 3) as f32, (corner % 3 / 2) as f32]).collect();
    plate.mesh_node(None, json!({}), &fan);
    plate.clip("Spin").keys(0, "rotation", &[0.0, 1.0], &[turn(0.0), turn(70.0)]);
    let fine = bake(&plate, json!({"mode": "auto", "max-error": "0.01mm", "fps": 30, "max-fetches": 5}));
    assert!(fine.finding("bone-refused").unwrap().fix.contains("--max-fetches 6"));
    let named = refusal(&rig, json!({"mode": "bone", "position-format": "png8x2", "max-fetches": 21}));
    assert!(named.remedy().contains("--max-fetches 22"), "{named}");
    assert!(refusal(&sheet(), json!({"max-fetches": 3})).remedy().contains("--max-fetches 4"));
    // png8x2 is next in line for this error, but takes six.
    let exact = bake(&sheet(), json!({"max-error": "0.01mm", "fps": 30, "max-fetches": 4}));
    assert_eq!(exact.asset.textures[0].format, "exr32");
}
