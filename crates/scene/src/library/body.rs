//! A rig in one pose from which its motion can be measured, with the vertices that each node moves.
//!
//! A file's rest pose is often just a frame of some clip. Its skin then still knows the pose in which it was bound.

use glam::{DAffine3, DVec3, Vec3};

use super::maths::{degrees_between, nearest_quarter_turn, rotation_of, scale_of};
use super::names::Twins;
use super::rig::Rig;
use crate::{Part, Scene, Skin, Trs};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Rest,
    Bind,
    /// The joints are turned as another rig's are, so the pose does not show where this one stands or which way it faces.
    Borrowed,
}

#[derive(Debug, Clone)]
pub(super) struct Body {
    pub origin: Origin,
    /// This and the lists below are per node.
    pub world: Vec<DAffine3>,
    /// It has weights, or it holds a rigid mesh.
    pub has_flesh: Vec<bool>,
}

impl Body {
    /// The poses that may serve, the likeliest first.
    pub fn candidates(rig: &Rig) -> Vec<Self> {
        let weighted = weighted_joints(rig.scene);
        let mut has_flesh = vec![false; rig.scene.nodes.len()];
        for (skin, weighted) in rig.scene.skins.iter().zip(&weighted) {
            skin.joints.iter().zip(weighted).for_each(|(&joint, &is_weighted)| has_flesh[joint] |= is_weighted);
        }
        for part in rig.scene.parts.iter().filter(|part| part.skin.is_none()) {
            let holder = [part.node].into_iter().chain(rig.ancestors(part.node)).find(|&node| rig.may_be_joint(node));
            has_flesh[holder.unwrap_or(part.node)] = true;
        }
        let rest = Self { origin: Origin::Rest, world: rig.world.clone(), has_flesh };
        let bound = bound_joints(rig, &weighted, &rest.has_flesh);
        let share_alike = |tolerance| share_of_bones_alike(rig, &bound, tolerance);
        if share_alike(0.25) < 0.75 {
            return vec![rest];
        }
        let bind = Self { origin: Origin::Bind, world: with_the_others(rig, &bound), ..rest.clone() };
        // A rest pose with other bone lengths was made so on purpose.
        if share_alike(0.02) == 1.0 { vec![bind, rest] } else { vec![rest, bind] }
    }

    /// A library's rest pose with its joints turned as the model's are, if the two files give their bones the same axes.
    pub fn borrowed(&self, library: &Rig, model: &Self, twins: &Twins) -> Option<Self> {
        let mut world = self.world.clone();
        let (mut alike, mut unlike) = (0, 0);
        for &node in library.scene.parents_first() {
            let Some(parent) = library.scene.nodes[node].parent else { continue };
            world[node] = world[parent] * self.world[parent].inverse() * self.world[node];
            if let (Some(twin), Some(above)) = (twins.of_library[node], twins.of_library[parent]) {
                let bone = |body: &Self, node, parent| {
                    rotation_of(&body.world[parent]).inverse() * (body.place(node) - body.place(parent))
                };
                let is_alike = degrees_between(bone(self, node, parent), bone(model, twin, above)) < 30.0;
                *(if is_alike { &mut alike } else { &mut unlike }) += 1;
            }
            if let Some(twin) = twins.of_library[node] {
                let turn = rotation_of(&model.world[twin]) * rotation_of(&world[node]).inverse();
                world[node].matrix3 = glam::DMat3::from_quat(turn) * world[node].matrix3;
            }
        }
        // Any two rigs from Blender have their bones along Y, so a few shared names do not make them one family.
        let count = |marks: &[bool]| marks.iter().filter(|&&is_marked| is_marked).count();
        let is_one_family = 3 * alike >= 2 * count(&model.has_flesh).min(count(&library.is_keyed)).max(5);
        let is_sound = is_one_family && alike >= 6 * unlike && world.iter().all(DAffine3::is_finite);
        is_sound.then(|| Self { origin: Origin::Borrowed, world, ..self.clone() })
    }

    /// The first moment of the file's first clip.
    pub fn at_start(&self, rig: &Rig) -> Self {
        let clip = rig.scene.animations.first();
        let world = rig.scene.pose(clip.map(|_| 0), clip.map_or(0.0, |clip| clip.start)).world;
        Self { origin: Origin::Rest, world, ..self.clone() }
    }

    pub fn place(&self, node: usize) -> DVec3 {
        self.world[node].translation
    }

    #[must_use]
    pub fn moved(&self, by: DAffine3) -> Self {
        Self { world: self.world.iter().map(|&world| by * world).collect(), ..self.clone() }
    }

    /// The vertices that follow the wanted nodes more than any other.
    pub fn flesh(&self, scene: &Scene, is_wanted: impl Fn(usize) -> bool) -> Vec<DVec3> {
        let wanted: Vec<bool> = (0..scene.nodes.len()).map(is_wanted).collect();
        scene.parts.iter().flat_map(|part| self.flesh_of_part(scene, part, &wanted)).collect()
    }

    fn flesh_of_part(&self, scene: &Scene, part: &Part, wanted: &[bool]) -> Vec<DVec3> {
        let positions = part.geometry.vertices.positions.iter().map(|&position| Vec3::from(position).as_dvec3());
        let Some(skin) = part.skin.map(|skin| &scene.skins[skin]) else {
            return positions
                .filter(|_| wanted[part.node])
                .map(|at| self.world[part.node].transform_point3(at))
                .collect();
        };
        let matrices: Vec<DAffine3> =
            skin.joints.iter().zip(&skin.inverse_binds).map(|(&joint, &bind)| self.world[joint] * bind).collect();
        let skinned = positions.zip(part.geometry.influences.lists().iter()).filter_map(|(position, influences)| {
            let strongest = influences.iter().max_by(|a, b| a.weight.total_cmp(&b.weight))?;
            let moved = influences
                .iter()
                .map(|it| matrices[it.joint as usize].transform_point3(position) * f64::from(it.weight));
            wanted[skin.joints[strongest.joint as usize]].then(|| moved.sum())
        });
        skinned.collect()
    }
}

/// For each skin, whether each of its joints moves a vertex.
fn weighted_joints(scene: &Scene) -> Vec<Vec<bool>> {
    let mut weighted: Vec<Vec<bool>> = scene.skins.iter().map(|skin| vec![false; skin.joints.len()]).collect();
    for (part, skin) in scene.parts.iter().filter_map(|part| Some((part, part.skin?))) {
        part.geometry.influences.lists().items().iter().for_each(|it| weighted[skin][it.joint as usize] = true);
    }
    weighted
}

/// Where each joint was bound. Exporters write anything for a joint that has no weights, unless none has.
fn bound_joints(rig: &Rig, weighted: &[Vec<bool>], has_flesh: &[bool]) -> Vec<Option<DAffine3>> {
    let trusted = |(skin, weighted): (&Skin, &Vec<bool>)| {
        let has_weights = weighted.contains(&true);
        let joints = skin
            .joints
            .iter()
            .zip(&skin.inverse_binds)
            .zip(weighted)
            .filter(|(_, weighted)| **weighted || !has_weights);
        let binds = joints.map(|((&joint, inverse), _)| (joint, inverse.inverse()));
        binds.filter(|(joint, bind)| bind.is_finite() && !rig.has_mesh[*joint]).collect::<Vec<_>>()
    };
    let mut skins: Vec<_> = rig.scene.skins.iter().zip(weighted).map(trusted).collect();
    skins.sort_by_key(|binds| std::cmp::Reverse(binds.len()));
    let mut bound: Vec<Option<DAffine3>> = vec![None; rig.scene.nodes.len()];
    for binds in &skins {
        let by_shared_joint = binds.iter().find_map(|&(joint, bind)| Some(bound[joint]? * bind.inverse()));
        let Some(placement) = by_shared_joint.or_else(|| placement(rig, binds, &bound, has_flesh)) else { continue };
        binds.iter().for_each(|&(joint, bind)| _ = bound[joint].get_or_insert(placement * bind));
    }
    bound
}

/// From a skin's own space to the world. Its top joint shows that, apart from how that joint is posed.
fn placement(
    rig: &Rig,
    binds: &[(usize, DAffine3)],
    bound: &[Option<DAffine3>],
    has_flesh: &[bool],
) -> Option<DAffine3> {
    let &(top, top_bind) = binds.iter().min_by_key(|(joint, _)| rig.ancestors(*joint).take(64).count())?;
    let by_top = rig.world[top] * top_bind.inverse();
    // The skin of a hand alone says nothing of where the arm was, so it stays on that arm.
    if rig.ancestors(top).any(|up| has_flesh[up]) {
        let moved = rig.ancestors(top).find_map(|up| Some(bound[up]? * rig.world[up].inverse()));
        return Some(moved.unwrap_or(DAffine3::IDENTITY) * by_top).filter(DAffine3::is_finite);
    }
    let reach = binds.iter().map(|&(joint, _)| rig.position(joint).distance(rig.position(top))).fold(0.0, f64::max);
    let miss = |placement: DAffine3, joint: usize, bind: DAffine3| {
        (placement * bind).translation.distance(rig.position(joint))
    };
    if binds.iter().all(|&(joint, bind)| miss(by_top, joint, bind) <= 1e-3 * reach) {
        return Some(by_top);
    }
    let armature = rig.ancestors(top).next().map_or(rig.scene.root, |parent| rig.world[parent]);
    let posed = Trs::nearest(&(armature.inverse() * by_top));
    let mut unposed = armature
        * DAffine3::from_scale_rotation_translation(posed.scale, nearest_quarter_turn(posed.rotation), DVec3::ZERO);
    if miss(unposed, top, top_bind) > 0.5 * reach {
        unposed.translation += rig.position(top) - (unposed * top_bind).translation;
    }
    Some(unposed).filter(DAffine3::is_finite)
}

/// The share of the bones whose length and scale at rest are as they were bound.
fn share_of_bones_alike(rig: &Rig, bound: &[Option<DAffine3>], tolerance: f64) -> f64 {
    let is_near = |a: f64, b: f64| (a - b).abs() <= tolerance * a.max(b) + 1e-6;
    let compare = |(node, own): (usize, &Option<DAffine3>)| {
        let parent = rig.scene.nodes[node].parent?;
        let length = own.as_ref()?.translation.distance(bound[parent]?.translation);
        Some(
            is_near(length, rig.position(node).distance(rig.position(parent)))
                && is_near(scale_of(own.as_ref()?), rig.scale(node)),
        )
    };
    let verdicts: Vec<bool> = bound.iter().enumerate().filter_map(compare).collect();
    verdicts.iter().filter(|&&is_alike| is_alike).count() as f64 / verdicts.len().max(1) as f64
}

/// The whole bind pose. A node that was not bound stays as it is under its parent.
fn with_the_others(rig: &Rig, bound: &[Option<DAffine3>]) -> Vec<DAffine3> {
    let mut world = rig.world.clone();
    for &node in rig.scene.parents_first() {
        let carried =
            rig.scene.nodes[node].parent.map(|parent| world[parent] * rig.world[parent].inverse() * rig.world[node]);
        world[node] = bound[node].or(carried.filter(DAffine3::is_finite)).unwrap_or(rig.world[node]);
        if rig.is_joint[node] && bound[node].is_none() && world[node].matrix3.determinant() > 0.0 {
            // A control that the pose has stretched would shear the joints under it as they turn.
            let size = DVec3::splat(scale_of(&world[node]));
            world[node] =
                DAffine3::from_scale_rotation_translation(size, rotation_of(&world[node]), world[node].translation);
        }
    }
    world
}
