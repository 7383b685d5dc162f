//! A shape with its place on the body, its joints and its paint, and the mesh made from such parts.

use super::atlas::Tile;
use super::math::{ease, turn};
use super::paint::Brush;
use super::shape::Shape;
use super::skeleton::Joint;
use glam::{DAffine3, DVec3};

pub struct Part {
    pub shape: Shape,
    pub brush: Brush,
    /// Width and height of the part's UV island, in texels.
    pub texels: [usize; 2],
    joint: Joint,
    /// From the shape's space to the joint's.
    place: DAffine3,
    /// Joints that take over down the shape: `(joint, height, half the blend's width)`.
    handovers: Vec<(Joint, f64, f64)>,
    paired: bool,
}

impl Part {
    pub fn new(joint: Joint, shape: Shape, brush: Brush) -> Self {
        let (place, handovers) = (DAffine3::IDENTITY, Vec::new());
        Self { shape, brush, texels: [24, 24], joint, place, handovers, paired: false }
    }

    pub fn texels(self, width: usize, height: usize) -> Self {
        Self { texels: [width, height], ..self }
    }

    pub fn turned(self, axis: DVec3, degrees: f64) -> Self {
        Self { place: DAffine3::from_quat(turn(axis, degrees)) * self.place, ..self }
    }

    pub fn at(self, x: f64, y: f64, z: f64) -> Self {
        Self { place: DAffine3::from_translation(DVec3::new(x, y, z)) * self.place, ..self }
    }

    /// Hands the part over to `joint` below `height`, blending for `reach` on either side.
    pub fn then(mut self, joint: Joint, height: f64, reach: f64) -> Self {
        self.handovers.push((joint, height, reach));
        self
    }

    /// Adds a mirror image on the right side, which shares this part's UV island.
    pub fn paired(self) -> Self {
        Self { paired: true, ..self }
    }

    /// Weights in 255ths, as they are stored; they sum to 255 exactly.
    fn influences(&self, height: f64) -> Vec<(Joint, u8)> {
        let mut influences = Vec::new();
        let (mut holder, mut left) = (self.joint, u8::MAX);
        for &(joint, level, reach) in &self.handovers {
            let passed = (f64::from(left) * ease(level + reach, level - reach, height)).round() as u8;
            influences.push((holder, left - passed));
            (holder, left) = (joint, passed);
        }
        influences.push((holder, left));
        influences.retain(|&(_, weight)| weight > 0);
        influences
    }
}

#[derive(Default)]
pub struct Mesh {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
    pub joints: Vec<[u8; 4]>,
    pub weights: Vec<[u8; 4]>,
    pub indices: Vec<u16>,
}

impl Mesh {
    /// Joins parts in the model's space, at rest.
    pub fn skinned(parts: &[Part], tiles: &[Tile]) -> Self {
        Self::join(parts, tiles, |part| part.joint.rest_frame() * part.place)
    }

    /// Joins parts in the space of the joint that carries them.
    pub fn rigid(parts: &[Part], tiles: &[Tile]) -> Self {
        Self::join(parts, tiles, |part| part.place)
    }

    fn join(parts: &[Part], tiles: &[Tile], frame: impl Fn(&Part) -> DAffine3) -> Self {
        let mut mesh = Self::default();
        for (part, tile) in parts.iter().zip(tiles) {
            mesh.add(part, tile, frame(part), false);
            if part.paired {
                let mirror = DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
                mesh.add(part, tile, mirror * frame(part), true);
            }
        }
        mesh
    }

    fn add(&mut self, part: &Part, tile: &Tile, frame: DAffine3, mirrored: bool) {
        let (corners, triangles) = part.shape.triangulate();
        // Corners are numbered as triangles first use them, which leaves out the poles' spare ones.
        let mut numbers = vec![None; corners.len()];
        for [a, b, c] in triangles {
            for index in if mirrored { [a, c, b] } else { [a, b, c] } {
                let number = *numbers[index].get_or_insert_with(|| {
                    let corner = &corners[index];
                    self.positions.push(frame.transform_point3(corner.position).as_vec3().into());
                    self.normals.push(frame.transform_vector3(corner.normal).as_vec3().into());
                    self.uvs.push(tile.to_atlas(corner.uv).as_vec2().into());
                    self.bind(&part.influences(corner.position.y), mirrored);
                    self.positions.len() as u16 - 1
                });
                self.indices.push(number);
            }
        }
    }

    fn bind(&mut self, influences: &[(Joint, u8)], mirrored: bool) {
        let (mut joints, mut weights) = ([0; 4], [0; 4]);
        for (slot, &(joint, weight)) in influences.iter().enumerate() {
            joints[slot] = if mirrored { joint.on_right() } else { joint }.index() as u8;
            weights[slot] = weight;
        }
        self.joints.push(joints);
        self.weights.push(weights);
    }
}
