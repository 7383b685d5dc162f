//! Characters of the benchmark's sizes for a checkout that stands alone: a writhing tube on a chain of joints.

use std::f32::consts::TAU;

use serde_json::json;
use vatforge_testdata::rig::{Rig, turn};

use crate::Result;

const JOINTS: usize = 65;
const AROUND: usize = 50;
const HEIGHT: f32 = 1.8;
const RADIUS: f32 = 0.1;

pub fn character(name: &str) -> Result<Vec<u8>> {
    let (vertices, clips, frames) = match name {
        "crowd" => (3_000, 5, 30),
        "hero" => (20_000, 10, 60),
        "giant" => (200_000, 10, 60),
        _ => return Err(format!("there is no character called {name}").into()),
    };
    let mut rig = Rig::default();
    let joints: Vec<usize> = (0..JOINTS).map(|joint| rig.glb.node(joint.checked_sub(1), json!({}))).collect();
    rig.glb.push("skins", json!({"joints": joints}));
    add_tube(&mut rig, vertices);
    let times: Vec<f32> = (0..frames).map(|frame| frame as f32 / 30.0).collect();
    for clip in 0..clips {
        rig.clip(&format!("Clip{clip}"));
        for &joint in &joints {
            let phase = (joint * (clip + 1)) as f32 * 0.2;
            let keys: Vec<_> = times.iter().map(|time| turn(3.0 * (TAU * time + phase).sin())).collect();
            rig.keys(joint, "rotation", &times, &keys);
        }
    }
    Ok(rig.to_glb())
}

fn add_tube(rig: &mut Rig, count: usize) {
    let share = |vertex: usize| (vertex / AROUND * AROUND) as f32 / count as f32;
    let angles = (0..count).map(|vertex| (vertex % AROUND) as f32 / AROUND as f32 * TAU);
    let normals: Vec<[f32; 3]> = angles.map(|angle| [angle.sin(), 0.0, angle.cos()]).collect();
    let positions: Vec<[f32; 3]> = (0..count)
        .map(|vertex| [normals[vertex][0] * RADIUS, share(vertex) * HEIGHT, normals[vertex][2] * RADIUS])
        .collect();
    let (joints, weights): (Vec<[u16; 4]>, Vec<[f32; 4]>) = (0..count)
        .map(|vertex| {
            let place = share(vertex) * (JOINTS - 3) as f32;
            let past = place.fract();
            (
                [0, 1, 2, 3].map(|step| place as u16 + step),
                [1.0 - past, 2.0 - past, 1.0 + past, past].map(|part| part / 4.0),
            )
        })
        .unzip();
    let triangles = (0..count - AROUND).flat_map(|vertex| {
        let beside = vertex / AROUND * AROUND + (vertex + 1) % AROUND;
        [vertex, beside, beside + AROUND, vertex, beside + AROUND, vertex + AROUND].map(|index| index as u32)
    });
    rig.mesh_node(None, json!({"skin": 0}), &positions);
    rig.attribute("NORMAL", &normals);
    rig.attribute("JOINTS_0", &joints);
    rig.attribute("WEIGHTS_0", &weights);
    rig.indices(&triangles.collect::<Vec<_>>());
}
