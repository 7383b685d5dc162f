//! Blends two frames of points in a straight line.

use std::collections::HashMap;
use std::ops::Range;

use glam::Vec3;
use vatforge_core::Result;
use vatforge_deform::{Deformer, Detail, Palette};
use vatforge_package::Quantizer;
use vatforge_package::manifest::Box3;
use vatforge_package::play::Axes;
use vatforge_package::texture::{Format, Rounder};

use crate::clips::PlannedClip;
use crate::encoding::contract::Replay;
use crate::plan::{Plan, farthest};

pub(super) struct PointReplay<'a> {
    plan: &'a Plan<'a>,
    format: Format,
    rest_bounds: Box3,
    rounder: Rounder,
    /// Whether texels are shares of the clip's range, instead of offsets in metres.
    is_normalized: bool,
    slots: [Slot<'a>; 2],
    share: f32,
    blended: Axes,
}

/// One frame, whose points are posed only when they are asked for.
struct Slot<'a> {
    deformer: Deformer<'a>,
    /// The texels of the groups that have been posed, by their first point.
    texels: HashMap<usize, Axes>,
}

impl<'a> PointReplay<'a> {
    /// Without a format, nothing is rounded.
    pub fn new(plan: &'a Plan<'a>, format: Option<Format>) -> Self {
        let slot = |()| Slot { deformer: Deformer::new(&plan.model, Detail::Positions), texels: HashMap::new() };
        let is_normalized = format.is_some() && plan.settings.textures.is_normalized;
        let format = format.unwrap_or(Format::Exr32);
        let rounder = Rounder::new(format, plan.model.settings.level);
        Self {
            plan,
            format,
            rest_bounds: plan.rest_bounds(),
            rounder,
            is_normalized,
            slots: [(); 2].map(slot),
            share: 0.0,
            blended: Axes::default(),
        }
    }

    fn range<'c>(&self, planned: &'c PlannedClip) -> &'c Box3 {
        if self.is_normalized { &planned.clip.range } else { &Box3::UNIT }
    }

    /// Leaves the blended texels of a group in `self.blended`.
    fn blend_group(&mut self, planned: &PlannedClip, points: Range<usize>) {
        let model = &self.plan.model;
        let range = self.is_normalized.then_some(&planned.clip.range);
        let [from, to] = self.slots.each_mut().map(|Slot { deformer, texels }| {
            &*texels.entry(points.start).or_insert_with(|| {
                let mut texels = Axes::default();
                let positions = deformer.span(points.clone()).positions;
                Quantizer(model.settings.level).offsets(
                    positions,
                    model.rest(points.clone()).positions,
                    range,
                    &mut texels,
                );
                self.rounder.round(&mut texels);
                texels
            })
        });
        for (blended, (from, to)) in self.blended.iter_mut().zip(from.iter().zip(to)) {
            blended.clear();
            blended.extend(from.iter().zip(to).map(|(from, to)| from + (to - from) * self.share));
        }
    }
}

impl Replay for PointReplay<'_> {
    fn blends_straight(&self) -> bool {
        true
    }

    fn noise(&self, planned: &PlannedClip) -> f32 {
        let bounds = &planned.clip.bounds;
        // Raw offsets are not in the clip's range, but they cannot be longer than its bounds and the mesh are apart.
        let reach = match self.is_normalized {
            true => planned.clip.range.diagonal() as f32,
            false => 2.0 * bounds.union(self.rest_bounds).diagonal() as f32,
        };
        reach * self.format.rounding_error() as f32 + 4.0 * f32::EPSILON * farthest(bounds).length()
    }

    fn load(&mut self, slot: usize, planned: &PlannedClip, k: u32) -> Result<()> {
        self.slots[slot].texels.clear();
        self.slots[slot].deformer.set_pose(&planned.frame_pose(self.plan.model.scene, k))
    }

    fn swap_slots(&mut self) {
        self.slots.swap(0, 1);
    }

    fn blend(&mut self, share: f32, source: &Palette, bounds: &mut Vec<f32>) {
        self.share = share;
        let frames = self.slots.each_ref().map(|slot| slot.deformer.palette());
        self.plan.extents().bound_blend(frames, share, source, bounds);
    }

    fn miss(&mut self, planned: &PlannedClip, points: Range<usize>, source: &mut Deformer<'_>) -> f32 {
        self.blend_group(planned, points.clone());
        let model = &self.plan.model;
        let positions = source.span(points.clone()).positions;
        Quantizer(model.settings.level).position_error(
            positions,
            model.rest(points).positions,
            self.range(planned),
            &self.blended,
        )
    }

    fn position(&self, planned: &PlannedClip, point: usize) -> Vec3 {
        let texel = |slot: &Slot<'_>| {
            let (first, texels) =
                slot.texels.iter().find(|(first, own)| (**first..**first + own[0].len()).contains(&point))?;
            Some(Vec3::from_array(texels.each_ref().map(|axis| axis[point - first])))
        };
        let [from, to] = self.slots.each_ref().map(|slot| texel(slot).unwrap_or_default());
        self.plan.model.rest(point..point + 1).position(0) + self.range(planned).at(from.lerp(to, self.share))
    }
}
