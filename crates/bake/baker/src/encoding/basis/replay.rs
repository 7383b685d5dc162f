//! Blends two frames of basis mode. Blending the weights is the same as blending the sums.

use std::ops::Range;

use glam::Vec3;
use vatforge_core::Result;
use vatforge_deform::{Deformer, Palette};
use vatforge_package::Kernels;
use vatforge_package::play::Axes;

use super::encoded::EncodedBasis;
use crate::clips::PlannedClip;
use crate::encoding::contract::Replay;
use crate::plan::{Plan, farthest};

pub(super) struct BasisReplay<'a> {
    plan: &'a Plan<'a>,
    encoded: &'a EncodedBasis,
    /// For each frame, the source's joints and every point's stored offset.
    slots: [(Palette, Axes); 2],
    share: f32,
    blended: Axes,
    squares: Vec<f32>,
}

impl<'a> BasisReplay<'a> {
    pub fn new(plan: &'a Plan<'a>, encoded: &'a EncodedBasis) -> Self {
        Self { plan, encoded, slots: Default::default(), share: 0.0, blended: Axes::default(), squares: Vec::new() }
    }
}

impl Replay for BasisReplay<'_> {
    fn blends_straight(&self) -> bool {
        true
    }

    fn noise(&self, planned: &PlannedClip) -> f32 {
        self.encoded.errors.worst.position + 4.0 * f32::EPSILON * farthest(&planned.clip.bounds).length()
    }

    fn load(&mut self, slot: usize, planned: &PlannedClip, k: u32) -> Result<()> {
        let (model, tables, (palette, offsets)) = (&self.plan.model, &self.encoded.tables, &mut self.slots[slot]);
        *palette = model.palette(&planned.frame_pose(model.scene, k))?;
        tables.offsets(model.settings.level, 0, &tables.weights_on(planned.clip.first_frame + k), offsets);
        Ok(())
    }

    fn swap_slots(&mut self) {
        self.slots.swap(0, 1);
    }

    fn blend(&mut self, share: f32, source: &Palette, bounds: &mut Vec<f32>) {
        self.share = share;
        self.plan.extents().bound_blend(self.slots.each_ref().map(|(palette, _)| palette), share, source, bounds);
    }

    fn miss(&mut self, _: &PlannedClip, points: Range<usize>, source: &mut Deformer<'_>) -> f32 {
        let (kernels, rest) = (Kernels(self.plan.model.settings.level), self.plan.model.rest(points.clone()).positions);
        for (axis, blended) in self.blended.iter_mut().enumerate() {
            let offsets = self.slots.each_ref().map(|(_, offsets)| &offsets[axis][points.clone()]);
            kernels.positions(rest[axis], offsets, self.share, [0.0, 1.0], blended);
        }
        let blended = self.blended.each_ref().map(Vec::as_slice);
        kernels.squared_distances(blended, source.span(points).positions, &mut self.squares);
        self.squares.iter().copied().fold(0.0, f32::max).sqrt()
    }

    fn position(&self, _: &PlannedClip, point: usize) -> Vec3 {
        let [from, to] =
            self.slots.each_ref().map(|(_, offsets)| Vec3::from(offsets.each_ref().map(|axis| axis[point])));
        self.plan.model.rest(point..point + 1).position(0) + from.lerp(to, self.share)
    }
}
