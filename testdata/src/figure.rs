//! One skeleton in many outfits, for casts. Where each vertex should be is worked out here, from angles alone.

use glam::{Affine3A, Mat4, Quat, Vec3};
use serde_json::json;
use vatforge_gltf::Target;

use crate::rig::Rig;

/// The one clip, which lasts a second.
pub const CLIP: &str = "Dance";
/// How far the hips travel along Z in that time.
pub const TRAVEL: f32 = 0.5;

struct Joint {
    name: String,
    parent: Option<usize>,
    offset: Vec3,
}

fn skeleton() -> Vec<Joint> {
    let mut joints: Vec<Joint> = Vec::new();
    let mut chain = |from: Option<usize>, side: &str, links: &[(&str, [f32; 3])]| {
        let mirror = Vec3::new(if side == ".R" { -1.0 } else { 1.0 }, 1.0, 1.0);
        for (link, (name, offset)) in links.iter().enumerate() {
            let parent = if link == 0 { from } else { Some(joints.len() - 1) };
            joints.push(Joint { name: format!("{name}{side}"), parent, offset: Vec3::from(*offset) * mirror });
        }
    };
    let up = |length: f32| [0.0, length, 0.0];
    let out = |length: f32| [length, 0.0, 0.0];
    chain(
        None,
        "",
        &[("hips", up(1.0)), ("spine", up(0.15)), ("chest", up(0.2)), ("neck", up(0.2)), ("head", up(0.1))],
    );
    for side in [".L", ".R"] {
        chain(
            Some(2),
            side,
            &[("collar", [0.05, 0.15, 0.0]), ("arm", out(0.15)), ("forearm", out(0.3)), ("hand", out(0.25))],
        );
        chain(
            Some(0),
            side,
            &[("thigh", out(0.1)), ("shin", up(-0.45)), ("foot", up(-0.45)), ("toe", [0.0, -0.1, 0.15])],
        );
    }
    joints
}

/// A turn that differs from one number to the next, by up to an angle in radians.
pub fn some_turn(number: usize, angle: f32) -> Quat {
    let wave = |rate: f32| libm::sinf(1.0 + rate * number as f32);
    Quat::from_axis_angle(Vec3::new(wave(1.3), wave(2.9), wave(4.7)).normalize(), angle * (0.7 + 0.3 * wave(7.1)))
}

/// Each joint's world transform, when each is turned in its parent's space.
fn posed(turn: impl Fn(usize, &str) -> Quat, travel: f32) -> Vec<Affine3A> {
    let mut world: Vec<Affine3A> = Vec::new();
    for (index, joint) in skeleton().iter().enumerate() {
        let above = joint.parent.map_or(Affine3A::from_translation(Vec3::Z * travel), |parent| world[parent]);
        world.push(above * Affine3A::from_rotation_translation(turn(index, &joint.name), joint.offset));
    }
    world
}

/// A model on the skeleton. Each joint has a triangle of its own, and one that it shares with its parent.
#[derive(Clone)]
pub struct Outfit {
    /// It decides the order of the nodes and of the skin's joints, and where the triangles are.
    pub number: usize,
    pub has_clip: bool,
    /// Which joints, by name, have triangles. The file holds only those and the ones above them.
    pub covers: fn(&str) -> bool,
    /// How each joint, by its index and name, is turned in the pose that the model is bound in and rests in.
    pub bound: fn(usize, &str) -> Quat,
    /// From the world to the mesh's own coordinates. The bind matrices make up for it.
    pub mesh_space: Affine3A,
    /// The armature's scale, which the joints' translations make up for.
    pub unit: f32,
    /// Whether each joint has other axes than in the clip.
    pub has_other_axes: bool,
}

/// One vertex in the bind pose, and the two joints that it follows equally.
struct Vertex {
    place: Vec3,
    joints: [usize; 2],
}

impl Outfit {
    /// The whole body, bound in the rest pose.
    pub fn new(number: usize) -> Self {
        let (covers, bound, mesh_space) = (|_: &str| true, |_, _: &str| Quat::IDENTITY, Affine3A::IDENTITY);
        Self { number, has_clip: false, covers, bound, mesh_space, unit: 1.0, has_other_axes: false }
    }

    /// The same with the clip.
    pub fn lead() -> Self {
        Self { has_clip: true, ..Self::new(0) }
    }

    fn vertices(&self) -> Vec<Vertex> {
        let bind = posed(self.bound, 0.0);
        let mut vertices = Vec::new();
        for (index, joint) in skeleton().iter().enumerate().filter(|(_, joint)| (self.covers)(&joint.name)) {
            for (shape, partner) in [index, joint.parent.unwrap_or(index)].into_iter().enumerate() {
                let turn = some_turn(index + 50 * self.number + 25 * shape, 3.0);
                let place = |axis: Vec3| bind[index].transform_point3(turn * axis * 0.08);
                vertices.extend(Vec3::AXES.map(|axis| Vertex { place: place(axis), joints: [index, partner] }));
            }
        }
        vertices
    }

    /// Each joint's world transform at a time in the clip.
    pub fn joints_at(time: f32) -> Vec<Affine3A> {
        posed(|joint, _| some_turn(joint, 0.8 * time), TRAVEL * time)
    }

    /// Where the corners of the triangles are at a time in the clip.
    pub fn corners_at(&self, time: f32) -> Vec<[f32; 3]> {
        let (bind, now) = (posed(self.bound, 0.0), Self::joints_at(time));
        let place = |vertex: &Vertex| {
            let [first, second] =
                vertex.joints.map(|joint| (now[joint] * bind[joint].inverse()).transform_point3(vertex.place));
            first.midpoint(second).to_array()
        };
        self.vertices().iter().map(place).collect()
    }

    pub fn to_glb(&self) -> Vec<u8> {
        self.rig().to_glb()
    }

    pub fn rig(&self) -> Rig {
        let (joints, vertices) = (skeleton(), self.vertices());
        let axes = |joint: usize| if self.has_other_axes { some_turn(joint + 9, 2.0) } else { Quat::IDENTITY };
        let frame =
            |joint: usize| Affine3A::from_scale_rotation_translation(Vec3::splat(self.unit), axes(joint), Vec3::ZERO);
        let world: Vec<Affine3A> =
            posed(self.bound, 0.0).iter().enumerate().map(|(joint, at)| *at * frame(joint)).collect();
        let is_needed = |joint: &usize| {
            let lineage = |from: usize| std::iter::successors(Some(from), |&below| joints[below].parent);
            vertices.iter().any(|vertex| lineage(vertex.joints[0]).any(|above| above == *joint))
        };
        let mut order: Vec<usize> = (0..joints.len()).filter(is_needed).collect();
        order.sort_by_key(|joint| (joint + self.number) * (self.number % 22 + 1) % 23);
        let node_of = |joint: usize| order.iter().position(|&other| other == joint);

        let mut rig = Rig::default();
        let armature = Affine3A::from_scale(Vec3::splat(self.unit));
        for &joint in &order {
            let local = joints[joint].parent.map_or(armature, |parent| world[parent]).inverse() * world[joint];
            let (_, rotation, translation) = local.to_scale_rotation_translation();
            let mut node = json!({"name": joints[joint].name, "rotation": rotation.to_array(), "translation": translation.to_array()});
            let children = (0..joints.len()).filter(|&child| joints[child].parent == Some(joint)).filter_map(node_of);
            node["children"] = children.collect();
            rig.glb.push("nodes", node);
        }
        rig.glb.node(None, json!({"name": "Armature", "scale": vec![self.unit; 3], "children": [node_of(0)]}));
        let inverse_bind =
            |&joint: &usize| Mat4::from(world[joint].inverse() * self.mesh_space.inverse()).to_cols_array();
        let inverse_binds = rig.glb.accessor(&order.iter().map(inverse_bind).collect::<Vec<_>>(), Target::Other);
        rig.glb.push("skins", json!({"joints": Vec::from_iter(0..order.len()), "inverseBindMatrices": inverse_binds}));

        let positions: Vec<Vec3> =
            vertices.iter().map(|vertex| self.mesh_space.transform_point3(vertex.place)).collect();
        let node = json!({"name": format!("outfit{}", self.number), "skin": 0});
        rig.mesh_node(None, node, &positions.iter().map(Vec3::to_array).collect::<Vec<_>>());
        let normals =
            positions.as_chunks().0.iter().flat_map(|&[a, b, c]| [(b - a).cross(c - a).normalize().to_array(); 3]);
        rig.attribute("NORMAL", &normals.collect::<Vec<_>>());
        let slots = |vertex: &Vertex| [0, 1, 0, 0].map(|slot| node_of(vertex.joints[slot]).unwrap_or(0) as u16);
        rig.attribute("JOINTS_0", &vertices.iter().map(slots).collect::<Vec<_>>());
        rig.attribute("WEIGHTS_0", &vec![[0.5f32, 0.5, 0.0, 0.0]; vertices.len()]);
        if self.has_clip {
            rig.clip(CLIP);
            for (node, &joint) in order.iter().enumerate() {
                rig.keys(
                    node,
                    "rotation",
                    &[0.0, 1.0],
                    &[Quat::IDENTITY, some_turn(joint, 0.8)].map(|turn| turn.to_array()),
                );
            }
            rig.keys(node_of(0).unwrap_or(0), "translation", &[0.0, 1.0], &[[0.0, 1.0, 0.0], [0.0, 1.0, TRAVEL]]);
        }
        rig
    }
}
