//! Blends two frames of points in a straight line.

use vatforge_core::Result;
use vatforge_deform::Deformer;
use vatforge_package::Quantizer;
use vatforge_package::manifest::Box3;
use vatforge_package::play::Axes;
use vatforge_package::texture::{Format, Rounder};

use crate::clips::PlannedClip;
use crate::encoding::contract::Replay;
use crate::plan::Plan;

pub(super) struct PointReplay<'a> {
    plan: &'a Plan<'a>,
    rounder: Rounder,
    /// Whether texels are shares of the clip's range, instead of offsets in metres.
    is_normalized: bool,
    slots: [Axes; 2],
    blended: Axes,
}

impl<'a> PointReplay<'a> {
    /// Without a format, nothing is rounded.
    pub fn new(plan: &'a Plan<'a>, format: Option<Format>) -> Self {
        Self {
            plan,
            rounder: Rounder::new(format.unwrap_or(Format::Exr32), plan.model.settings.level),
            is_normalized: format.is_some() && plan.settings.textures.is_normalized,
            slots: Default::default(),
            blended: Axes::default(),
        }
    }
}

impl Replay for PointReplay<'_> {
    fn load(&mut self, slot: usize, planned: &PlannedClip, k: u32, source: &mut Deformer<'_>) -> Result<()> {
        let model = &self.plan.model;
        let all = 0..model.point_count();
        source.set_pose(&planned.frame_pose(model.scene, k))?;
        let range = self.is_normalized.then_some(&planned.clip.range);
        let positions = source.span(all.clone()).positions;
        Quantizer(model.settings.level).offsets(positions, model.rest(all).positions, range, &mut self.slots[slot]);
        self.rounder.round(&mut self.slots[slot]);
        Ok(())
    }

    fn swap_slots(&mut self) {
        self.slots.swap(0, 1);
    }

    fn miss(&mut self, planned: &PlannedClip, share: f32, source: &mut Deformer<'_>) -> f32 {
        let model = &self.plan.model;
        let range = if self.is_normalized { &planned.clip.range } else { &Box3::UNIT };
        let mut worst = 0f32;
        for points in self.plan.spans() {
            for (axis, blended) in self.blended.iter_mut().enumerate() {
                let [from, to] = self.slots.each_ref().map(|texels| &texels[axis][points.clone()]);
                blended.clear();
                blended.extend(from.iter().zip(to).map(|(from, to)| from + (to - from) * share));
            }
            let positions = source.span(points.clone()).positions;
            let rest = model.rest(points).positions;
            worst = worst.max(Quantizer(model.settings.level).position_error(positions, rest, range, &self.blended));
        }
        worst
    }
}
