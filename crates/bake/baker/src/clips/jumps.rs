//! Finds which of a clip's steps and cuts move or recolour the model enough to count as jumps.

use vatforge_core::{Length, Result};
use vatforge_deform::{Deformer, Detail, Model};
use vatforge_package::Kernels;
use vatforge_package::manifest::Clip;

use super::course::{Course, Path};
use super::planned::PlannedClip;
use crate::colors;

/// A jump gets frames of its own when it takes this share of the limit between frames.
const SHARE_OF_LIMIT: f64 = 0.25;
/// Posing the model twice for more steps than this would take longer than the bake. The rest count as ordinary error.
const MOST_SUSPECTS: usize = 4 * Clip::MAX_JUMPS;

/// Reads a clip's keys, and poses the model on both sides of each step. `limit` is the one between frames.
pub(crate) fn chart(model: &Model<'_>, planned: &PlannedClip, limit: Length) -> Result<Course> {
    let Some(animation) = planned.animation else { return Ok(Course::default()) };
    let mut course = Course::new(model, animation, planned.clip.source.start, planned.clip.duration);
    if planned.is_edited() {
        course.path = Path::Curves;
    }
    if planned.closing().is_some() {
        course.suspect_end(planned.clip.source.start, planned.clip.duration);
    }
    let pose = |time| planned.travelling_pose(model.scene, time);
    course.jumps.truncate(MOST_SUSPECTS);
    let kernels = Kernels(model.settings.level);
    let all = 0..model.point_count();
    let [mut before, mut after] = [(); 2].map(|()| Deformer::new(model, Detail::Positions));
    let mut squares = Vec::new();
    let mut size = 0f64;
    // A change of visibility or colour shows however little it moves a point.
    let mut is_evident = Vec::new();
    for jump in &mut course.jumps {
        before.set_pose(&pose(jump.before))?;
        after.set_pose(&pose(jump.time))?;
        let switches = before.palette().switches != after.palette().switches;
        let sides = [before.span(all.clone()).positions, after.span(all.clone()).positions];
        kernels.squared_distances(sides[0], sides[1], &mut squares);
        let (point, square) = (0..).zip(&squares).max_by(|a, b| a.1.total_cmp(b.1)).unwrap_or((0, &0.0));
        is_evident.push(switches || colors::change(model, planned, [jump.before, jump.time])? > colors::FRAME_LIMIT);
        jump.point = point;
        jump.distance = f64::from(*square).sqrt();
        size = sides.map(|side| kernels.bounds(side).diagonal()).into_iter().fold(size, f64::max);
    }
    course.suspects.clone_from(&course.jumps);
    let mut is_evident = is_evident.into_iter();
    course.jumps.retain(|jump| is_evident.next() == Some(true) || jump.distance > SHARE_OF_LIMIT * limit.metres(size));
    Ok(course)
}
