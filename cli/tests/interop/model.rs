//! A hilly sheet whose pose on every frame is known in closed form. Its UVs tell its vertices apart.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};
use serde_json::json;
use vatforge_gltf::{GlbBuilder, Target, Vertices};

/// More vertices than one row of 1024 holds.
const SIDE: u32 = 34;
pub const VERTICES: usize = (SIDE * SIDE) as usize;
pub const FPS: f32 = 30.0;

#[derive(Clone, Copy)]
pub struct Clip {
    pub name: &'static str,
    pub steps: usize,
    pub placement: fn(f32) -> (Vec3, Quat),
}

/// A loop.
pub const SWAY: Clip = Clip {
    name: "Sway",
    steps: 8,
    placement: |share| {
        let (sine, cosine) = (TAU * share).sin_cos();
        (Vec3::new(0.3 * sine, 0.2 * cosine, -0.1 * sine), Quat::from_scaled_axis(Vec3::new(0.5, 0.9, -0.3) * sine))
    },
};

/// It plays once, and its offsets are outside the box of its positions.
pub const SINK: Clip = Clip {
    name: "Sink",
    steps: 5,
    placement: |share| (Vec3::new(0.4, -0.9, 0.7) * share, Quat::from_rotation_x(share)),
};

#[derive(Debug, Clone, Copy)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub tangent: Vec3,
}

fn rest(uv: Vec2) -> Vertex {
    let position = Vec3::new(uv.x + 0.2, 1.5 + 0.4 * uv.x * uv.y, uv.y - 0.3);
    let (along_u, along_v) = (Vec3::new(1.0, 0.4 * uv.y, 0.0), Vec3::new(0.0, 0.4 * uv.x, 1.0));
    Vertex { position, normal: along_v.cross(along_u).normalize(), tangent: along_u.normalize() }
}

impl Clip {
    pub fn vertex(&self, uv: Vec2, frame: usize) -> Vertex {
        let ((shift, turn), rest) = ((self.placement)(frame as f32 / self.steps as f32), rest(uv));
        Vertex { position: shift + turn * rest.position, normal: turn * rest.normal, tangent: turn * rest.tangent }
    }
}

pub fn glb() -> Vec<u8> {
    let uvs: Vec<Vec2> = (0..SIDE * SIDE).map(|k| Vec2::new((k % SIDE) as f32, (k / SIDE) as f32) / 33.0).collect();
    let vertices = Vertices {
        positions: uvs.iter().map(|&uv| rest(uv).position.into()).collect(),
        normals: uvs.iter().map(|&uv| rest(uv).normal.into()).collect(),
        uv_sets: vec![uvs.iter().map(|&uv| uv.into()).collect()],
        ..Vertices::default()
    };
    let corners = (0..SIDE * (SIDE - 1)).filter(|k| k % SIDE < SIDE - 1);
    let triangles: Vec<_> = corners.flat_map(|a| [[a, a + SIDE, a + 1], [a + 1, a + SIDE, a + SIDE + 1]]).collect();
    let mut builder = GlbBuilder::default();
    let material = builder.push("materials", json!({"name": "Cloth"}));
    let primitive = builder.primitive(&vertices, &triangles, Some(material));
    let mesh = builder.push("meshes", json!({"primitives": [primitive]}));
    let node = builder.node(None, json!({"mesh": mesh}));
    for clip in [SWAY, SINK] {
        let keys = || (0..=clip.steps).map(|step| (clip.placement)(step as f32 / clip.steps as f32));
        let times: Vec<_> = (0..=clip.steps).map(|step| [step as f32 / FPS]).collect();
        let input = builder.bounded_accessor(&times, Target::Other);
        let shifts = builder.accessor(&keys().map(|key| key.0.to_array()).collect::<Vec<_>>(), Target::Other);
        let turns = builder.accessor(&keys().map(|key| key.1.to_array()).collect::<Vec<_>>(), Target::Other);
        let channel = |sampler: usize, path: &str| json!({"sampler": sampler, "target": {"node": node, "path": path}});
        let samplers = [shifts, turns].map(|output| json!({"input": input, "output": output}));
        let channels = [channel(0, "translation"), channel(1, "rotation")];
        builder.push("animations", json!({"name": clip.name, "samplers": samplers, "channels": channels}));
    }
    builder.finish().unwrap()
}
