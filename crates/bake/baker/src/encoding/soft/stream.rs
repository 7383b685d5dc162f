//! Poses frames as a player asks for them, so that a bake can be played without being written.

use vatforge_core::Result;
use vatforge_deform::{Deformer, Detail, Gathered};
use vatforge_package::Quantizer;
use vatforge_package::play::{Channels, FrameStream, Holds};
use vatforge_package::texture::{Format, Rounder};

use super::colors;
use super::scheme::{Image, Scheme};
use crate::plan::Plan;
use crate::settings::Normals;

pub(super) struct PosedStream<'a> {
    plan: &'a Plan<'a>,
    scheme: &'a Scheme,
    image: Image,
    deformer: Deformer<'a>,
    gathered: Gathered,
    rounder: Rounder,
}

impl<'a> PosedStream<'a> {
    pub fn new(plan: &'a Plan<'a>, holds: Holds, scheme: &'a Scheme) -> Self {
        let image = scheme.image(holds).unwrap_or(scheme.images[0]);
        let is_plain = holds == Holds::Positions && plan.settings.textures.normals != Normals::Packed;
        let deformer = Deformer::new(&plan.model, if is_plain { Detail::Positions } else { Detail::Shading });
        let rounder = Rounder::new(image.format, plan.model.settings.level);
        Self { plan, scheme, image, deformer, gathered: Gathered::default(), rounder }
    }

    fn pose(&mut self, frame: u32, channels: &mut Channels) -> Result<()> {
        let model = &self.plan.model;
        let settings = &self.plan.settings.textures;
        let Some((planned, k)) = self.plan.timeline.locate(frame) else { return Ok(()) };
        self.deformer.set_pose(&planned.frame_pose(model.scene, k))?;
        let texels = 0..self.scheme.layout.points as usize;
        let [span, rest] = self.scheme.spans(model, &mut self.deformer, texels, &mut self.gathered);
        let quantizer = Quantizer(model.settings.level);
        channels.resize(self.image.channels.min(3), Vec::new());
        if self.image.holds != Holds::Positions {
            self.image.directions(quantizer, [span, rest], channels);
            return Ok(());
        }
        let range = settings.is_normalized.then_some(&planned.clip.range);
        quantizer.offsets(span.positions, rest.positions, range, channels);
        if let Some(normals) = span.normals {
            quantizer.packed_normals(normals, channels.push_mut(Vec::new()));
        }
        Ok(())
    }
}

impl FrameStream for PosedStream<'_> {
    fn read_frame(&mut self, frame: u32, channels: &mut Channels) -> Result<()> {
        if matches!(self.image.holds, Holds::Colors | Holds::Attributes) {
            let colors = colors::on_frame(self.plan, self.scheme, self.image.holds, frame)?;
            *channels = (0..4).map(|channel| colors.iter().map(|color| color[channel]).collect()).collect();
        } else {
            self.pose(frame, channels)?;
        }
        self.rounder.round(channels);
        if self.image.format == Format::Png8 {
            // A reader divides where the rounder multiplies, and a layout must not differ by that last bit from one that
            // is converted from the written package.
            channels.iter_mut().flatten().for_each(|value| *value = (*value * 255.0).round() / 255.0);
        }
        Ok(())
    }
}
