//! A humanoid of any build, saved in any way, with a walk whose feet are planted by construction.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use vatforge_gltf::Vertices;

use crate::{
    Animation, Channel, Geometry, Influence, Interpolation, Node, Part, Property, SceneData, Skin, SourceFile, Track,
    Transform, Trs,
};

/// The hips, a spine joint, the neck, the head, and then the shoulder to the hand and the thigh to the toes. `#` is the
/// number of a spine joint. `@` is the side's word, `$` its capital and `%` its small letter.
pub type Naming = [&'static str; 12];

#[rustfmt::skip]
pub const MIXAMO: Naming = [
    "mixamorig:Hips", "mixamorig:Spine#", "mixamorig:Neck", "mixamorig:Head", "mixamorig:@Shoulder", "mixamorig:@Arm",
    "mixamorig:@ForeArm", "mixamorig:@Hand", "mixamorig:@UpLeg", "mixamorig:@Leg", "mixamorig:@Foot", "mixamorig:@ToeBase",
];
#[rustfmt::skip]
pub const UNREAL: Naming = [
    "pelvis", "spine_0#", "neck_01", "head", "clavicle_%", "upperarm_%", "lowerarm_%", "hand_%", "thigh_%", "calf_%",
    "foot_%", "ball_%",
];
pub const UNNAMED: Naming = [""; 12];

pub const SECONDS: f64 = 1.0;
const KEYS: usize = 61;

#[derive(Clone, Copy)]
pub struct Build {
    pub naming: Naming,
    pub thigh: f64,
    pub shin: f64,
    pub ankle: f64,
    pub hip_width: f64,
    pub arm: f64,
    pub spine_joints: usize,
    /// How far the arms hang below a T-pose, in radians.
    pub droop: f64,
    pub axes: fn(usize) -> DQuat,
    /// The scale of the armature, which the joints' offsets make up for.
    pub armature: f64,
    /// The turn of the armature about the vertical.
    pub yaw: f64,
    /// The height of the floor that it stands on.
    pub floor: f64,
    /// The moment of the walk that is saved as the rest pose.
    pub rest: Option<f64>,
}

pub const TALL: Build = Build {
    naming: MIXAMO,
    thigh: 0.45,
    shin: 0.45,
    ankle: 0.09,
    hip_width: 0.2,
    arm: 0.28,
    spine_joints: 3,
    droop: 0.0,
    axes: |_| DQuat::IDENTITY,
    armature: 1.0,
    yaw: 0.0,
    floor: 0.0,
    rest: None,
};
pub const STOCKY: Build =
    Build { naming: UNREAL, thigh: 0.27, shin: 0.18, ankle: 0.12, hip_width: 0.34, arm: 0.2, spine_joints: 2, ..TALL };

pub fn any_axes(joint: usize) -> DQuat {
    DQuat::from_axis_angle(DVec3::new(1.0, joint as f64, -2.0).normalize(), 0.7 * joint as f64 + 0.5)
}

impl Build {
    pub fn head(&self) -> usize {
        self.spine_joints + 2
    }

    /// The node of a side's shoulder. The seven after it are those of the [`Naming`].
    pub fn side(&self, side: usize) -> usize {
        self.head() + 1 + 8 * side
    }

    /// Each joint's name, parent and offset in a T-pose.
    fn joints(&self) -> Vec<(String, Option<usize>, DVec3)> {
        let mut joints =
            vec![(self.naming[0].to_owned(), None, DVec3::Y * (self.ankle + self.shin + self.thigh + 0.05))];
        for joint in 0..self.spine_joints + 2 {
            let name =
                self.naming[1 + (joint + 1).saturating_sub(self.spine_joints)].replace('#', &(joint + 1).to_string());
            joints.push((
                name,
                Some(joint),
                DVec3::Y * if joint < self.spine_joints { 0.36 / self.spine_joints as f64 } else { 0.1 },
            ));
        }
        for (word, x) in [("Left", 1.0), ("Right", -1.0)] {
            let arm = [[0.05, 0.06, 0.0], [0.13, 0.0, 0.0], [self.arm, 0.0, 0.0], [0.9 * self.arm, 0.0, 0.0]];
            let leg = [
                [self.hip_width / 2.0, -0.05, 0.0],
                [0.0, -self.thigh, 0.0],
                [0.0, -self.shin, 0.0],
                [0.0, -self.ankle, 0.13],
            ];
            for (part, offset) in arm.into_iter().chain(leg).enumerate() {
                let name = self.naming[4 + part]
                    .replace('@', word)
                    .replace('$', &word[..1])
                    .replace('%', &word[..1].to_lowercase());
                let parent =
                    [self.spine_joints, 0].get(part / 4).copied().filter(|_| part % 4 == 0).unwrap_or(joints.len() - 1);
                joints.push((name, Some(parent), DVec3::from(offset) * DVec3::new(x, 1.0, 1.0)));
            }
        }
        joints
    }

    /// Where an ankle is from its place at rest. It steps in one half of the walk, and stands in the other.
    pub fn step(&self, side: usize, time: f64) -> DVec3 {
        let swing = (2.0 * time / SECONDS - side as f64).clamp(0.0, 1.0);
        let along = 0.4 * (1.0 - (PI * swing).cos()) - [0.2, -0.2][side];
        DVec3::new(0.0, 0.15 * (PI * swing).sin(), along) * (self.thigh + self.shin)
    }

    /// Every joint's transform in the armature's space, in metres, at rest or in the walk.
    fn pose(&self, time: Option<f64>) -> Vec<DAffine3> {
        let mut pose: Vec<DAffine3> = Vec::new();
        for (joint, (_, parent, offset)) in self.joints().into_iter().enumerate() {
            let above = parent.map_or(DAffine3::IDENTITY, |parent| pose[parent]);
            let (mut turn, mut place) = (DQuat::from_mat3(&above.matrix3), above.transform_point3(offset));
            let (side, part) = joint.checked_sub(self.side(0)).map_or((0, 99), |at| (at / 8, at % 8));
            let (x, leg) = ([1.0, -1.0][side], self.thigh + self.shin);
            let sway = time.map_or(0.0, |time| (TAU * time / SECONDS).sin());
            let ankle = |time| DVec3::new(x * self.hip_width / 2.0, self.ankle, 0.0) + self.step(side, time);
            match (part, time) {
                (1, None) => turn = DQuat::from_rotation_z(-x * self.droop),
                (_, None) => {}
                (99, Some(time)) if joint == 0 => {
                    turn = DQuat::from_rotation_y(0.2 * sway);
                    place += DVec3::new(0.0, -0.07, 0.8 * time / SECONDS) * leg;
                }
                (99, _) => turn *= DQuat::from_rotation_x(0.1 * sway),
                (1, _) => turn *= DQuat::from_rotation_x(0.6 * x * sway) * DQuat::from_rotation_z(-1.2 * x),
                (2, _) => turn *= DQuat::from_rotation_y(-x * (0.7 + 0.3 * sway)),
                (4, Some(time)) => {
                    let reach = ankle(time) - place;
                    let cosine = (self.thigh.powi(2) + reach.length_squared() - self.shin.powi(2))
                        / (2.0 * self.thigh * reach.length());
                    turn = DQuat::from_rotation_arc(DVec3::NEG_Y, reach.normalize())
                        * DQuat::from_rotation_x(-cosine.acos());
                }
                (5, Some(time)) => {
                    turn = DQuat::from_rotation_arc(turn * DVec3::NEG_Y, (ankle(time) - place).normalize()) * turn
                }
                (6, _) => turn = DQuat::IDENTITY,
                _ => {}
            }
            pose.push(DAffine3::from_rotation_translation(turn, place));
        }
        let as_saved = |(joint, pose): (usize, DAffine3)| pose * DAffine3::from_quat((self.axes)(joint));
        pose.into_iter().enumerate().map(as_saved).collect()
    }

    fn locals(&self, time: Option<f64>) -> Vec<Trs> {
        let pose = self.pose(time);
        let local = |(joint, (_, parent, _)): (usize, (String, Option<usize>, DVec3))| {
            let local =
                Trs::nearest(&(parent.map_or(DAffine3::IDENTITY, |parent| pose[parent].inverse()) * pose[joint]));
            Trs { translation: local.translation / self.armature, ..local }
        };
        self.joints().into_iter().enumerate().map(local).collect()
    }

    /// Takes the armature's space, in metres, to the world.
    pub fn placement(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(DQuat::from_rotation_y(self.yaw), DVec3::Y * self.floor)
    }

    /// The skeleton and its walk, with neither a mesh nor a skin.
    pub fn library(&self) -> SceneData {
        let joints = self.joints();
        let top = joints.len();
        let node = |((name, parent, _), rest): ((String, Option<usize>, DVec3), Trs)| Node {
            name,
            parent: parent.or(Some(top)),
            transform: Transform::Trs(rest),
            ..Node::default()
        };
        let mut nodes: Vec<Node> = joints.into_iter().zip(self.locals(self.rest)).map(node).collect();
        let armature = Trs { scale: DVec3::splat(self.armature), ..Trs::nearest(&self.placement()) };
        nodes.push(Node { name: "Armature".into(), transform: Transform::Trs(armature), ..Node::default() });

        let times: Arc<[f32]> = (0..KEYS).map(|key| (SECONDS * key as f64 / (KEYS - 1) as f64) as f32).collect();
        let poses: Vec<Vec<Trs>> = times.iter().map(|&time| self.locals(Some(time.into()))).collect();
        let channel = |node: usize, property| {
            let values =
                poses.iter().flat_map(|pose| pose[node].components(property)).map(|value| value as f32).collect();
            Channel {
                node,
                property,
                track: Track { interpolation: Interpolation::Linear, times: times.clone(), values },
            }
        };
        let channels =
            (0..top).map(|node| channel(node, Property::Rotation)).chain([channel(0, Property::Translation)]);
        SceneData {
            nodes,
            animations: vec![Animation {
                name: "walk".into(),
                end: SECONDS,
                channels: channels.collect(),
                ..Animation::default()
            }],
            sources: vec![SourceFile { name: "walk.fbx".into(), hash: String::new(), side_files: Vec::new() }],
            ..SceneData::default()
        }
    }

    /// The same with a skin, which has a vertex at each joint and one under each heel.
    pub fn model(&self) -> SceneData {
        let mut data = self.library();
        let bound = self.pose(None);
        let heels = [0, 1].map(|side| self.side(side) + 6).map(|foot| (foot, bound[foot].translation.with_y(0.0)));
        let mut geometry =
            Geometry { vertices: Vertices::default(), triangles: vec![[0, 1, 2]], ..Geometry::default() };
        for (joint, place) in bound.iter().map(|joint| joint.translation).enumerate().chain(heels) {
            geometry.vertices.positions.push((place / self.armature).as_vec3().to_array());
            geometry.influences.push(&mut vec![Influence { joint: joint as u32, weight: 1.0 }]);
        }
        let inverse_bind =
            |bind: &DAffine3| DAffine3 { translation: bind.translation / self.armature, ..*bind }.inverse();
        data.skins
            .push(Skin { joints: (0..bound.len()).collect(), inverse_binds: bound.iter().map(inverse_bind).collect() });
        data.parts.push(Part { node: data.nodes.len(), skin: Some(0), material: None, geometry: geometry.into() });
        data.nodes.push(Node { name: "Body".into(), ..Node::default() });
        data
    }
}
