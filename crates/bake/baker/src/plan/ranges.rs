//! What the settings do to the ranges that texels are shares of.

use glam::Vec3;
use vatforge_core::{Error, Result};
use vatforge_package::manifest::Box3;
use vatforge_package::texture::Format;

use super::frames::Plan;
use crate::clips::PlannedClip;

const LARGEST_HALF: f32 = 65504.0;

pub(crate) fn farthest(corners: &Box3) -> Vec3 {
    Vec3::from(corners.min).abs().max(Vec3::from(corners.max).abs())
}

impl Plan<'_> {
    /// Turns each clip's own range into the one that the package will have.
    pub(crate) fn settle_ranges(&mut self, format: Format) -> Result<()> {
        let all = self.timeline.clips.iter().fold(Box3::EMPTY, |all, planned| all.union(planned.clip.range));
        if !self.settings.textures.is_normalized
            && format == Format::Exr16
            && farthest(&all).max_element() > LARGEST_HALF
        {
            let cause = format!("the model moves farther than {LARGEST_HALF} m, which is the most that exr16 holds");
            return Err(Error::options(cause, "use --position-format exr32, or drop --no-normalize"));
        }
        if !self.settings.textures.is_normalized || self.settings.textures.shares_range {
            let range = if !self.settings.textures.is_normalized { Box3::UNIT } else { all };
            self.timeline.clips.iter_mut().for_each(|planned| planned.clip.range = range);
        }
        Ok(())
    }

    /// The farthest that storing can move a place, for each clip. `ranges` are the clips' own.
    pub(crate) fn rounding_bounds(&self, ranges: &[Box3], format: Format) -> Vec<f64> {
        let all = ranges.iter().fold(Box3::EMPTY, |all, range| all.union(*range));
        let bound = |(planned, own): (&PlannedClip, &Box3)| {
            let range = if self.settings.textures.shares_range { &all } else { own };
            // A raw value may be anywhere in its power of two, where a share is at worst in the one below 1.
            let reach =
                if !self.settings.textures.is_normalized { 2.0 * farthest(range) } else { range.extent().into() };
            let float32 = 4.0 * f32::EPSILON * (farthest(&planned.clip.bounds) + farthest(range)).length();
            f64::from(reach.length()) * format.rounding_error() + f64::from(float32)
        };
        self.timeline.clips.iter().zip(ranges).map(bound).collect()
    }
}
