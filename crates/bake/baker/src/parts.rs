//! What a manifest says of the parts that instances switch: where each section's points start, and how far they reach.

use vatforge_core::Result;
use vatforge_deform::{Deformer, Detail};
use vatforge_package::Manifest;
use vatforge_package::manifest::{Box3, Section};

use crate::clips::PlannedClip;
use crate::encoding::Encoded;
use crate::plan::Plan;

/// For each clip, the box around each section on its stored frames. Without sections, each clip's list is empty.
pub fn section_bounds(plan: &Plan<'_>, clips: &[&PlannedClip]) -> Result<Vec<Vec<Box3>>> {
    let count = plan.sections.list.len();
    if count == 0 {
        return Ok(vec![Vec::new(); clips.len()]);
    }
    let model = &*plan.model;
    let measure = |deformer: &mut Deformer<'_>, clip: usize| {
        let mut boxes = vec![Box3::EMPTY; count];
        for k in 0..clips[clip].clip.stored_frames() {
            deformer.set_pose(&clips[clip].frame_pose(model.scene, k))?;
            for points in plan.spans() {
                let span = deformer.span(points.clone());
                for (index, point) in points.enumerate() {
                    let place = span.position(index).to_array();
                    let own = &mut boxes[model.section_of(point) as usize];
                    *own = own.union(Box3 { min: place, max: place });
                }
            }
        }
        Ok(boxes)
    };
    plan.workers.run("measuring parts", clips.len(), || Deformer::new(model, Detail::Positions), measure)
}

/// Adds the parts, the sections and their `bounds` to a manifest that has its layout and clips.
pub(crate) fn describe(manifest: &mut Manifest, plan: &Plan<'_>, encoded: &dyn Encoded, bounds: &[Vec<Box3>]) {
    let model = &plan.model;
    // Every mode numbers its texels section by section, and shares none between sections.
    let texel = |point: usize| manifest.layout.point_at(encoded.index_uv(point as u32));
    let mut sections: Vec<Section> =
        plan.sections.list.iter().map(|section| Section { first_point: u32::MAX, ..section.clone() }).collect();
    if !sections.is_empty() {
        for point in 0..model.point_count() {
            let first = &mut sections[model.section_of(point) as usize].first_point;
            *first = texel(point).unwrap_or_default().min(*first);
        }
    }
    manifest.sections = sections;
    manifest.parts.clone_from(&plan.sections.parts);
    manifest.clips.iter_mut().zip(bounds).for_each(|(clip, boxes)| clip.section_bounds.clone_from(boxes));
}
