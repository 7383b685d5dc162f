//! A sheet that waves by morph targets, whose place and normal can be worked out at any instant.

use std::f32::consts::TAU;

use glam::Vec3;
use serde_json::{Value, json};
use vatforge::{Asset, Severity};
use vatforge_gltf::Target;
use vatforge_testdata::rig::Rig;

use crate::harness::{Baked, corners};

const SIDE: usize = 12;
const WAVES: usize = 3;
/// Its one clip has a key on each of 61 frames at 30 fps.
const KEYS: usize = 61;

/// The rest position of a vertex, and how much each target lifts it and tilts its normal. The left quarter never moves.
fn vertex(index: usize) -> (Vec3, [(Vec3, Vec3); WAVES]) {
    let rest = Vec3::new((index % SIDE) as f32, (index / SIDE) as f32, 0.0) / (SIDE - 1) as f32;
    (rest, deltas(rest))
}

fn deltas(rest: Vec3) -> [(Vec3, Vec3); WAVES] {
    let freedom = (rest.x - 0.25).max(0.0);
    std::array::from_fn(|wave| {
        let (sine, cosine) = (TAU * (wave + 1) as f32 * (rest.x + 0.3 * rest.y) / 2.0).sin_cos();
        (Vec3::Z * 0.1 * freedom * sine, Vec3::X * -0.4 * freedom * cosine)
    })
}

fn weights(key: usize) -> [f32; WAVES] {
    std::array::from_fn(|wave| (TAU * (wave + 1) as f32 * key as f32 / (KEYS - 1) as f32).sin())
}

/// Its node is `sheet`, and its clip is `Wave`.
pub fn sheet() -> Rig {
    let mut rig = Rig::default();
    let vertices: Vec<_> = (0..SIDE * SIDE).map(vertex).collect();
    let positions: Vec<[f32; 3]> = vertices.iter().map(|own| own.0.into()).collect();
    let node = rig.mesh_node(None, json!({"name": "sheet"}), &positions);
    rig.attribute("NORMAL", &vec![[0f32, 0.0, 1.0]; positions.len()]);
    rig.attribute("TEXCOORD_0", &positions.iter().map(|&[x, y, _]| [x, y]).collect::<Vec<_>>());
    let cells = (0..SIDE * (SIDE - 1)).filter(|cell| cell % SIDE < SIDE - 1);
    let quads = cells.flat_map(|cell| [0, 1, SIDE, 1, SIDE + 1, SIDE].map(|corner| (cell + corner) as u32));
    rig.indices(&quads.collect::<Vec<_>>());
    let mut target = |wave: usize| {
        let (lifts, tilts): (Vec<[f32; 3]>, Vec<[f32; 3]>) =
            vertices.iter().map(|own| (own.1[wave].0.to_array(), own.1[wave].1.to_array())).unzip();
        let lifts = rig.glb.bounded_accessor(&lifts, Target::Vertices);
        json!({"POSITION": lifts, "NORMAL": rig.glb.accessor(&tilts, Target::Vertices)})
    };
    let targets: Value = (0..WAVES).map(&mut target).collect();
    rig.primitive()["targets"] = targets;
    let times: Vec<f32> = (0..KEYS).map(|key| key as f32 / 30.0).collect();
    let values: Vec<[f32; 1]> = (0..KEYS).flat_map(weights).map(|weight| [weight]).collect();
    rig.clip("Wave").keys(node, "weights", &times, &values);
    rig
}

pub fn bake(rig: &Rig, keys: Value) -> Baked {
    Baked::from_files(&[("model.glb", &rig.to_glb())], keys).unwrap()
}

/// The worst distance and angle in degrees between what plays and the formulas, on some frames and between them. It also
/// holds the still quarter to its very bits.
pub fn worst_errors(baked: &Baked) -> (f32, f32) {
    let rests = corners(&baked.mesh(), |vertices| &vertices.positions);
    let (mut metres, mut degrees) = (0f32, 0f32);
    for (key, share) in [(0, 0.0), (7, 0.0), (16, 0.5), (41, 0.25), (53, 0.0)] {
        let posed = baked.posed("Wave", (key as f64 + f64::from(share)) / 30.0);
        let played = corners(&posed, |own| &own.positions).into_iter().zip(corners(&posed, |own| &own.normals));
        for (&rest, (position, normal)) in rests.iter().zip(played).filter(|(rest, _)| rest[2] == 0.0) {
            let (mut place, mut tilt) = (Vec3::from(rest), Vec3::Z);
            for (wave, (lift, turn)) in deltas(rest.into()).into_iter().enumerate() {
                let weight = weights(key)[wave] * (1.0 - share) + weights(key + 1)[wave] * share;
                (place, tilt) = (place + weight * lift, tilt + weight * turn);
            }
            metres = metres.max(place.distance(position.into()));
            degrees = degrees.max(tilt.normalize().distance(normal.into()).to_degrees());
            assert!(rest[0] > 0.25 || (position, normal) == (rest, [0.0, 0.0, 1.0]), "{rest:?} went to {position:?}");
        }
    }
    (metres, degrees)
}

/// Checks the written package against its source, and expects no warning.
pub fn checked(baked: &Baked) -> Asset {
    let source = baked.folder.path().join("model.glb");
    let asset = vatforge::check(&baked.asset.path, &[source], &Default::default()).unwrap();
    assert!(asset.findings.iter().all(|finding| finding.severity == Severity::Note), "{:?}", asset.findings);
    asset
}
