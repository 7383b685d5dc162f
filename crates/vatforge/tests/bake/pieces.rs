//! Rigid pieces that are found in a plain point cache.

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3};
use serde_json::{Value, json};
use vatforge::{CheckOptions, Error};

use crate::harness::{Baked, assert_within, options};

const TRIANGLE: [Vec3; 3] = [Vec3::ZERO, Vec3::X, Vec3::new(0.0, 2.0, 0.0)];

/// Where a triangle is on a frame, which need not be a whole one.
type Path = fn(f32) -> Affine3A;

fn places(paths: &[Path], frame: f32) -> Vec<[f32; 3]> {
    paths.iter().flat_map(|path| TRIANGLE.map(|corner| path(frame).transform_point3(corner).into())).collect()
}

/// An OBJ sequence of six frames, at one a second, with an island for each path.
fn baked(paths: &[Path], keys: Value) -> Result<Baked, Error> {
    baked_from(&|frame| places(paths, frame), keys)
}

/// Each three points are a triangle.
fn baked_from(places: &dyn Fn(f32) -> Vec<[f32; 3]>, mut keys: Value) -> Result<Baked, Error> {
    let faces: String =
        (0..places(0.0).len() / 3).map(|at| format!("f {} {} {}\n", 3 * at + 1, 3 * at + 2, 3 * at + 3)).collect();
    let frame = |frame: u8| {
        let points = places(frame.into()).into_iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
        (format!("rubble_{frame}.obj"), points.collect::<String>() + &faces)
    };
    let frames: Vec<_> = (0..6).map(frame).collect();
    for (key, value) in [("mode", json!("bone")), ("cache-fps", json!(1)), ("fps", json!(1))] {
        keys.as_object_mut().unwrap().entry(key).or_insert(value);
    }
    Baked::from_files(&frames.iter().map(|(name, text)| (&**name, text.as_bytes())).collect::<Vec<_>>(), keys)
}

fn joints(baked: &Baked) -> u32 {
    baked.manifest.bones.as_ref().unwrap().joints
}

fn checked_error(baked: &Baked) -> f64 {
    let source = baked.folder.path().join("rubble_0.obj");
    let checked = vatforge::check(&baked.asset.path, &[source], &CheckOptions::default()).unwrap();
    assert!(checked.findings.iter().all(|finding| finding.severity != vatforge::Severity::Error), "{checked:?}");
    checked.metrics.max_error.unwrap()
}

fn tumble(frame: f32) -> Affine3A {
    let turn = Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), frame);
    Affine3A::from_rotation_translation(turn, Vec3::new(frame, 0.0, 0.0))
}

fn beside_tumble(frame: f32) -> Affine3A {
    tumble(frame) * Affine3A::from_translation(Vec3::new(0.0, 0.0, 0.5))
}

fn still(_: f32) -> Affine3A {
    Affine3A::from_translation(Vec3::splat(-3.0))
}

#[test]
fn islands_that_move_as_one_share_a_joint_and_one_that_strays_on_any_frame_does_not() {
    let strays: Path =
        |frame| beside_tumble(frame) * Affine3A::from_translation(Vec3::Z * (1.0 + f32::from(frame == 2.0)));
    let paths = [tumble, still, beside_tumble, strays];
    let baked = baked(&paths, json!({})).unwrap();
    // The island that never moves needs none.
    assert_eq!(joints(&baked), 2);
    (0..6u8).for_each(|frame| assert_within(5e-3, &baked.positions(frame.into()), &places(&paths, frame.into())));
    assert!(checked_error(&baked) < 5e-3);
}

#[test]
fn a_piece_turns_between_the_frames_of_its_cache_instead_of_shrinking() {
    let baked = baked(&[tumble, beside_tumble], json!({"fps": 4, "position-format": "exr32"})).unwrap();
    for frame in [0.25, 2.5, 3.6] {
        assert_within(2e-3, &baked.positions(frame.into()), &places(&[tumble, beside_tumble], frame));
    }
}

#[test]
fn a_piece_that_spins_past_half_a_turn_or_falls_far_is_right_on_each_frame() {
    let spin: Path = |frame| Affine3A::from_rotation_z(frame * 200f32.to_radians());
    let fall: Path = |frame| Affine3A::from_translation(Vec3::NEG_Y * 40.0 * frame * frame) * tumble(frame);
    for path in [spin, fall] {
        let baked = baked(&[path], json!({})).unwrap();
        (0..6u8).for_each(|frame| assert_within(2e-3, &baked.positions(frame.into()), &places(&[path], frame.into())));
        let [a, b, _] = baked.positions(1.5)[..] else { panic!("there is one triangle") };
        assert!((Vec3::from(a).distance(b.into()) - 1.0).abs() < 2e-3);
    }
}

#[test]
fn the_error_is_that_from_the_true_cache() {
    // The triangle grows by 1% about its centre, which is 1.374 m from its farthest corner.
    let swell: Path = |frame| tumble(frame) * Affine3A::from_scale(Vec3::splat(1.0 + 0.002 * frame));
    let loose = baked(&[swell], json!({"max-error": "2cm", "position-format": "exr32"})).unwrap();
    for error in [loose.asset.metrics.max_error.unwrap(), checked_error(&loose)] {
        assert!((error - 0.01374).abs() < 1e-4, "{error}");
    }
    let refusal = baked(&[swell], json!({"max-error": "1cm"})).err().unwrap();
    assert!(refusal.cause().contains("not as rigid pieces"), "{refusal}");
    assert!(baked(&[swell], json!({"mode": "auto"})).unwrap().manifest.bones.is_none());
}

#[test]
fn random_rubble_gets_a_joint_for_each_motion_and_is_within_its_reported_error_in_play() {
    for seed in 0..6 {
        let random = &mut Rng::with_seed(seed);
        let count = random.usize(2..9);
        let mut vector = |reach: f32| Vec3::from([(); 3].map(|()| (random.f32() * 2.0 - 1.0) * reach));
        // Each piece has a centre, a velocity, a spin, and two triangles that share no point and may be slivers.
        let pieces: Vec<[Vec3; 9]> =
            (0..count).map(|_| [5.0, 1.0, 1.5, 1., 1., 1., 0.1, 1., 0.1].map(&mut vector)).collect();
        let at = |frame: f32| -> Vec<[f32; 3]> {
            let of_piece = |&[centre, velocity, spin, ref corners @ ..]: &[Vec3; 9]| {
                corners.map(|corner| (centre + velocity * frame + Quat::from_scaled_axis(spin * frame) * corner).into())
            };
            pieces.iter().flat_map(of_piece).collect()
        };
        let baked = baked_from(&at, json!({"fps": null, "max-error": "5mm"})).unwrap();
        let reported = baked.asset.metrics.max_error_between_frames.unwrap();
        assert!(joints(&baked) == count as u32 && reported <= 5e-3, "with seed {seed}");
        for frame in [0.0, 0.37, 1.5, 3.0, 4.81, 5.0] {
            assert_within(reported as f32 + 5e-4, &baked.positions(frame.into()), &at(frame));
        }
    }
}

#[test]
fn a_piece_that_falls_a_kilometre_neither_merges_nor_shakes_those_that_stay() {
    let falls: Path = |frame| Affine3A::from_translation(Vec3::NEG_Y * 40.0 * frame * frame);
    let creeps: Path = |frame| still(frame) * Affine3A::from_translation(Vec3::new(1.0, 0.01 * frame, 0.0));
    let paths = [falls, still, creeps];
    let baked = baked(&paths, json!({})).unwrap();
    assert_eq!(joints(&baked), 3);
    // The usual limit would be half a metre. This is the same share of the 7 m that the pieces span at rest.
    (0..6u8).for_each(|frame| assert_within(3.5e-3, &baked.positions(frame.into()), &places(&paths, frame.into())));
    assert!(checked_error(&baked) < 3.5e-3);
}

#[test]
fn velocities_tell_a_spin_of_over_half_a_turn_from_the_short_way_back() {
    let centre = TRIANGLE.iter().sum::<Vec3>() / 3.0;
    let spin = Vec3::new(0.6, 0.0, 0.8) * 250f32.to_radians();
    let arms = |frame: f32| TRIANGLE.map(|corner| Quat::from_scaled_axis(spin * frame) * (corner - centre));
    let at = |frame: f32| arms(frame).map(|arm| (arm + Vec3::X * frame).to_array());
    let file = |frame: u8| {
        let velocities = arms(frame.into()).map(|arm| (spin.cross(arm) + Vec3::X).to_array());
        let attribute =
            |name, tuples| json!([["type", "numeric", "name", name], ["size", 3, "values", ["tuples", tuples]]]);
        let attributes = json!(["pointattributes", [attribute("P", at(frame.into())), attribute("v", velocities)]]);
        let faces = json!([[["type", "Poly"], ["vertex", [0, 2, 1]]]]);
        let counts = r#""pointcount", 3, "vertexcount", 3, "primitivecount", 1"#;
        let topology = r#""topology", ["pointref", ["indices", [0, 1, 2]]]"#;
        (
            format!("top.{frame}.geo"),
            format!(r#"[{counts}, {topology}, "attributes", {attributes}, "primitives", {faces}]"#),
        )
    };
    let files: Vec<_> = (0..4).map(file).collect();
    let files: Vec<_> = files.iter().map(|(name, text)| (&**name, text.as_bytes())).collect();
    let baked = Baked::from_files(&files, json!({"mode": "bone", "cache-fps": 1, "max-error": "2mm"})).unwrap();
    [0.3, 1.5, 2.9].into_iter().for_each(|frame| assert_within(3e-3, &baked.positions(frame.into()), &at(frame)));
}

#[test]
fn a_check_poses_the_source_as_the_bake_did_and_inspect_offers_the_pieces() {
    // A soft bake cuts the corner between the cache's frames, which is 24 cm from the arc that a piece takes.
    let mut soft = baked(&[tumble], json!({"mode": "soft", "fps": 2})).unwrap();
    soft.manifest.settings["mode"] = "auto".into();
    std::fs::write(&soft.asset.path, serde_json::to_vec(&soft.manifest).unwrap()).unwrap();
    assert!(checked_error(&soft) < 2e-3);
    let source = soft.folder.path().join("rubble_0.obj");
    let ways = vatforge::inspect(source, &options(json!({}))).unwrap().trade_offs;
    assert!(ways.iter().any(|way| serde_json::to_value(way).unwrap()["mode"] == "bone"), "{ways:?}");
}
