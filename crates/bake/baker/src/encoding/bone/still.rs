//! Finds the joints that hold the static mesh's own pose throughout every clip.

use glam::DAffine3;
use vatforge_core::Result;
use vatforge_deform::Palette;

use super::columns::{Likeness, moved_nodes};
use super::skeleton::motion;
use super::skin::Skin;
use crate::plan::Plan;

/// Moments that one job poses.
const JOB_MOMENTS: usize = 64;

/// Says for each of the rig's joints whether it is still. `palettes` are the source on every frame.
pub(super) fn still_joints(plan: &Plan<'_>, skin: &Skin, palettes: &[Palette]) -> Result<Vec<bool>> {
    let (model, scene) = (&plan.model, plan.model.scene);
    let (boxes, unplacements) = (skin.joint_boxes(), skin.unplacements());
    // A palette has been rounded to float32, so the place that it is held against is rounded too.
    let unmoved = |joint: usize| skin.binding.placements[joint].as_affine3a().as_daffine3() * unplacements[joint];
    let unmoved: Vec<DAffine3> = (0..boxes.len()).map(unmoved).collect();
    let holds = |palette: &Palette, joint: usize| {
        Likeness::noise(plan, &boxes[joint]).holds([motion(palette, &unplacements, joint), unmoved[joint]])
    };
    let on_frames =
        |joint: usize| model.rig.joints[joint].switch.is_none() && palettes.iter().all(|one| holds(one, joint));
    let mut still: Vec<bool> = (0..boxes.len()).map(on_frames).collect();

    // A joint that something drives may be back in its place on each frame, and away between them.
    let is_moved = moved_nodes(plan);
    let drives_all = scene.has_constraints() || plan.timeline.clips.iter().any(|planned| planned.is_edited());
    let is_driven = |joint: usize| drives_all || scene.lineage(model.rig.joints[joint].node).any(|node| is_moved[node]);
    let doubtful: Vec<usize> = (0..still.len()).filter(|&joint| still[joint] && is_driven(joint)).collect();
    if doubtful.is_empty() {
        return Ok(still);
    }
    let mut moments = Vec::new();
    for planned in &plan.timeline.clips {
        // A spline can leave a key and come back by the next, in one swing or in two.
        let pieces = planned.course.keys.array_windows();
        let times = pieces.flat_map(|&[from, to]| [1.0, 2.0, 3.0].map(|third| from + (to - from) * third / 3.0));
        moments.extend(times.filter(|time| (0.0..=planned.clip.duration).contains(time)).map(|time| (planned, time)));
    }
    let jobs: Vec<_> = moments.chunks(JOB_MOMENTS).collect();
    let find_strays = |(): &mut (), job: usize| {
        let posed = jobs[job].iter().map(|(planned, time)| model.palette(&planned.pose(scene, *time)));
        let posed = posed.collect::<Result<Vec<_>>>()?;
        Ok(doubtful.iter().copied().filter(|&joint| !posed.iter().all(|one| holds(one, joint))).collect::<Vec<_>>())
    };
    for joint in plan.workers.run("finding still joints", jobs.len(), || (), find_strays)?.into_iter().flatten() {
        still[joint] = false;
    }
    Ok(still)
}
