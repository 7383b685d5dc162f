//! All of a bone bake that depends on neither its frames nor its format: the skin, and the joints' pivots.

use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec3};
use vatforge_core::Result;
use vatforge_deform::Palette;
use vatforge_package::JointPose;
use vatforge_package::manifest::{Box3, Clip};
use vatforge_scene::Pose;

use super::columns::Columns;
use super::polar;
use super::skin::Skin;
use crate::plan::Plan;

#[derive(Debug)]
pub(super) struct Skeleton {
    pub skin: Arc<Skin>,
    /// Where each joint of the texture turns, in the static mesh.
    pub pivots: Vec<Vec3>,
    /// How far from its pivot each joint's points can be.
    pub(super) radii: Vec<f32>,
    /// For each joint of the texture, the rig's joint whose motion it holds.
    joints: Vec<usize>,
    /// From the static mesh back to the unposed points of each of the rig's joints.
    unplacements: Vec<DAffine3>,
}

impl Skeleton {
    /// The plan must have been surveyed.
    pub fn new(plan: &Plan<'_>, palettes: &[Palette], skin: Skin) -> Result<Self> {
        let unplacements = skin.unplacements();
        let boxes = skin.joint_boxes();
        let columns =
            Columns::new(plan, &skin, palettes, &boxes, |palette, joint| motion(palette, &unplacements, joint));
        let boxes = columns.gather(&boxes);
        let skin = Arc::new(Skin { columns: columns.of_joint, ..skin });
        let mut skeleton = Self { skin, pivots: Vec::new(), radii: Vec::new(), joints: columns.joints, unplacements };
        let reach = boxes.iter().fold(Box3::EMPTY, |all, own| all.union(*own)).diagonal();
        let place = |(): &mut (), column: usize| {
            let (own, joint) = (&boxes[column], skeleton.joints[column]);
            let (low, high) = if *own == Box3::EMPTY { Default::default() } else { (own.min.into(), own.max.into()) };
            let (centre, half) = (Vec3::midpoint(low, high).as_dvec3(), f64::from(low.distance(high)) / 2.0);
            let placement = skeleton.skin.binding.placements[joint];
            let origin = (placement * plan.model.rig.joints[joint].inverse_bind.inverse()).translation;
            let guess =
                if origin.is_finite() { centre + (origin - centre).clamp_length_max(3.0 * half) } else { centre };
            let steadiest = skeleton.steadiest_point(plan, palettes, joint, guess);
            let pivot = (centre + (steadiest - centre).clamp_length_max(2.0 * reach)).as_vec3();
            Ok((pivot, (pivot - low).abs().max((pivot - high).abs()).length()))
        };
        (skeleton.pivots, skeleton.radii) =
            plan.workers.run("placing pivots", boxes.len(), || (), place)?.into_iter().unzip();
        Ok(skeleton)
    }

    /// In a node's own space, the pivot of the nearest joint at or above it, if they move as one.
    pub fn pivot_near(&self, plan: &Plan<'_>, node: usize) -> Option<DVec3> {
        let (model, scene) = (&plan.model, plan.model.scene);
        let mut line = scene.lineage(node);
        let joint = line.find_map(|node| model.rig.joints.iter().position(|joint| joint.node == node))?;
        let pivot = self.pivots[self.skin.columns[joint]? as usize];
        let unposed = self.unplacements[joint].transform_point3(pivot.as_dvec3());
        let local =
            |pose: &Pose| (pose.world[node].inverse() * model.rig.joints[joint].matrix(pose)).transform_point3(unposed);
        let frames =
            plan.timeline.stored().flat_map(|planned| (0..planned.clip.frame_count).map(move |k| (planned, k)));
        let mut places =
            frames.map(|(planned, k)| local(&planned.frame_pose(scene, k))).filter(|place| place.is_finite());
        let first = places.next()?;
        places.all(|place| place.distance(first) <= 1e-3 * first.length() + 1e-9).then_some(first)
    }

    /// A pivot travels in straight lines between frames, so the best one is the point whose path bends least: a door's
    /// hinge, or the middle of a tumbling stone. Where the motion does not say, it stays at `guess`.
    fn steadiest_point(&self, plan: &Plan<'_>, palettes: &[Palette], joint: usize, guess: DVec3) -> DVec3 {
        let (mut normal, mut pull) = (DMat3::IDENTITY * 1e-6, DVec3::ZERO);
        for planned in plan.timeline.stored().filter(|planned| planned.clip.interpolate) {
            let matrices: Vec<_> = palettes[planned.frames()]
                .iter()
                .take(planned.clip.frame_count as usize)
                .map(|palette| motion(palette, &self.unplacements, joint))
                .collect();
            // A jump bends every point's path, and says nothing about the hinge.
            let has_jump = |first: u32| {
                let next = planned.clip.jumps.partition_point(|&time| time <= planned.clip.frame_time(first));
                planned
                    .clip
                    .jumps
                    .get(next)
                    .is_some_and(|&time| planned.clip.place_of(time) <= f64::from(first + 2) + Clip::MARGIN)
            };
            for (_, [a, b, c]) in (0..).zip(matrices.array_windows()).filter(|(first, _)| !has_jump(*first)) {
                let bend = a.matrix3 + c.matrix3 - b.matrix3 * 2.0;
                let at_guess = a.transform_point3(guess) + c.transform_point3(guess) - b.transform_point3(guess) * 2.0;
                normal += bend.transpose() * bend;
                pull -= bend.transpose() * at_guess;
            }
        }
        let damping = 1e-4 * (normal.x_axis.x + normal.y_axis.y + normal.z_axis.z);
        let step = (normal + DMat3::IDENTITY * damping).inverse() * pull;
        if step.is_finite() { guess + step } else { guess }
    }

    /// Every joint's exact transform in one pose.
    pub fn poses(&self, palette: &Palette) -> impl Iterator<Item = JointPose> {
        self.joints.iter().zip(&self.pivots).map(|(&joint, pivot)| {
            let matrix = motion(palette, &self.unplacements, joint);
            let (rotation, DMat3 { x_axis: x, y_axis: y, z_axis: z }) = polar::split(matrix.matrix3);
            JointPose {
                translation: matrix.transform_point3(pivot.as_dvec3()).as_vec3(),
                rotation: rotation.as_quat(),
                scale: DVec3::new(x.x, y.y, z.z).as_vec3(),
                shear: DVec3::new(x.y, y.z, z.x).as_vec3(),
            }
        })
    }
}

/// Takes the static mesh to where one of the rig's joints has it in a pose.
pub(super) fn motion(palette: &Palette, unplacements: &[DAffine3], joint: usize) -> DAffine3 {
    palette.matrix(joint as u32).as_daffine3() * unplacements[joint]
}
