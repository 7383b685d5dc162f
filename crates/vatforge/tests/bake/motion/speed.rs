use std::fs;

use glam::{Quat, Vec3};
use serde_json::{Value, json};
use vatforge::{CheckOptions, Severity};
use vatforge_testdata::rig::Rig;
use vatforge_testdata::scout;

use super::{Baked, refusal};

const KEYS: u16 = 60;

/// A body 1.8 m tall, and a foot for each phase. `foot` gives a foot's offset at its phase, from 0 to 1.
fn creature(seconds: f32, phases: &[f32], foot: impl Fn(usize, f32) -> Vec3) -> Rig {
    let mut rig = Rig::default();
    let body = rig.mesh_node(None, json!({"name": "body"}), &[[0.0, 0.9, 0.0], [0.3, 1.8, 0.0], [-0.3, 1.8, 0.0]]);
    rig.clip("Move");
    let shares: Vec<f32> = (0..=KEYS).map(|key| f32::from(key) / f32::from(KEYS)).collect();
    let times: Vec<f32> = shares.iter().map(|share| share * seconds).collect();
    for (index, phase) in phases.iter().enumerate() {
        let home = Vec3::new(0.3 * (index % 2) as f32 - 0.15, 0.0, 0.5 * (index / 2) as f32);
        let sole = [[0.0, 0.0, 0.1], [0.05, 0.0, -0.1], [-0.05, 0.05, -0.1]];
        let node = rig.mesh_node(Some(body), json!({"translation": home.to_array()}), &sole);
        let places: Vec<_> =
            shares.iter().map(|share| (home + foot(index, (share + phase).fract())).to_array()).collect();
        rig.keys(node, "translation", &times, &places);
    }
    rig
}

/// A foot that goes back by `stride` on the ground for a share of the cycle, and forward through the air for the rest.
fn stepping(stride: Vec3, planted: f32) -> impl Fn(usize, f32) -> Vec3 {
    move |_, phase| match (phase - planted) / (1.0 - planted) {
        ..=0.0 => stride * (0.5 - phase / planted),
        swing => stride * (swing - 0.5) + Vec3::Y * 0.6 * swing * (1.0 - swing),
    }
}

fn speed(rig: &Rig, keys: Value) -> Option<f64> {
    Baked::new(rig, keys).clip().speed
}

#[test]
fn a_walk_on_the_spot_has_the_speed_of_its_planted_feet() {
    let forward = Vec3::Z * 0.6;
    // The speed is the stride over the time for which a foot is planted.
    for (name, rig, wanted) in [
        ("walk", creature(1.0, &[0.0, 0.5], stepping(forward, 0.6)), 1.0),
        ("run", creature(0.5, &[0.0, 0.5], stepping(forward * 1.5, 0.3)), 6.0),
        ("backwards", creature(2.0, &[0.0, 0.5], stepping(-forward, 0.6)), 0.5),
        ("sideways", creature(1.0, &[0.0, 0.5], stepping(Vec3::X * 0.3, 0.5)), 0.6),
        ("diagonal", creature(1.0, &[0.0, 0.5], stepping(Vec3::new(0.3, 0.0, -0.4), 0.5)), 1.0),
        ("shuffle", creature(1.0, &[0.0, 0.5], stepping(forward / 5.0, 0.6)), 0.2),
        ("amble", creature(1.0, &[0.0, 0.5, 0.25, 0.75], stepping(forward, 0.75)), 0.8),
        ("tripod", creature(0.4, &[0.0, 0.5, 0.5, 0.0, 0.0, 0.5], stepping(forward, 0.5)), 3.0),
        ("hop", creature(1.0, &[0.0, 0.0], stepping(forward, 0.4)), 1.5),
    ] {
        let kept = Baked::new(&rig, json!({}));
        assert_eq!((kept.clip().speed, kept.clip().track.len()), (Some(wanted), 0), "{name}");
        assert_eq!(speed(&rig, json!({"root-motion": "extract", "scale": 2})), Some(2.0 * wanted), "{name}");
    }
}

#[test]
fn a_clip_that_goes_nowhere_has_no_speed() {
    let arc = |phase: f32, from: f32, to: f32| {
        let share = ((phase - from) / (to - from)).clamp(0.0, 1.0);
        4.0 * share * (1.0 - share)
    };
    let step = stepping(Vec3::Z * 0.6, 0.6);
    let spin = |foot, phase| Quat::from_rotation_y(std::f32::consts::TAU * phase) * Vec3::X * (foot as f32 - 0.5);
    for (name, rig) in [
        ("idle", creature(2.0, &[0.0, 0.5], |_, phase| Vec3::X * 0.01 * arc(phase, 0.0, 1.0))),
        ("marking time", creature(1.0, &[0.0, 0.5], stepping(Vec3::ZERO, 0.5))),
        (
            "jump",
            creature(1.0, &[0.0; 2], |_, at| Vec3::Y * 0.5 * arc(at, 0.2, 0.8) - Vec3::Z * 0.4 * arc(at, 0.2, 0.6)),
        ),
        ("pawing", creature(1.0, &[0.0; 2], |foot, phase| step(foot, phase) * foot as f32)),
        ("slide", creature(1.0, &[0.0; 2], |_, phase| Vec3::Z * arc(phase, 0.0, 1.0))),
        ("spin", creature(1.0, &[0.0; 2], spin)),
    ] {
        assert_eq!(speed(&rig, json!({})), None, "{name}");
    }
}

fn scout(keys: Value) -> Baked {
    Baked::from_files(&[("scout.glb", &fs::read(scout::PATH).unwrap())], keys).unwrap()
}

#[test]
fn the_scout_walks_on_the_spot_as_fast_as_it_strides_and_old_packages_pass() {
    let baked = scout(json!({"fps": 4}));
    for clip in &baked.manifest.clips {
        let wanted = (clip.name == "Walk").then_some(75.0);
        assert_eq!(clip.speed.map(|speed| (speed * 100.0).round()), wanted, "{}", clip.name);
    }
    let passes_with = |speed: Value| {
        let mut manifest = json!(baked.manifest);
        let clips = manifest["clips"].as_array_mut().unwrap();
        clips.iter_mut().find(|clip| clip["name"] == "Walk").unwrap()["speed"] = speed;
        fs::write(&baked.asset.path, manifest.to_string()).unwrap();
        let checked = vatforge::check(&baked.asset.path, &[scout::PATH.into()], &CheckOptions::default()).unwrap();
        checked.findings.iter().all(|finding| finding.severity < Severity::Error)
    };
    assert_eq!([json!(0.75), json!(null), json!(1.5)].map(passes_with), [true, true, false]);
}

#[test]
fn a_stated_speed_wins() {
    let walk = creature(1.0, &[0.0, 0.5], stepping(Vec3::Z * 0.6, 0.6));
    assert_eq!(speed(&walk, json!({"clips": [{"name": "Move", "speed": 1.25}]})), Some(1.25));
    assert_eq!(speed(&walk, json!({"clips": [{"name": "Move", "speed": 0}]})), Some(0.0));
    let travelling =
        Baked::new(&Rig::sliding(), json!({"root-motion": "extract", "clips": [{"name": "0", "speed": 3}]}));
    assert_eq!((travelling.clip().speed, travelling.clip().track.last()), (Some(3.0), Some(&[2.0, 0.0, 0.0])));
    assert!(refusal(&walk, json!({"clips": [{"name": "Move", "speed": -1}]})).contains("speed of clip \"Move\""));
}
