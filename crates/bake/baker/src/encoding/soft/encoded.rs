//! How soft mode sizes, measures and writes itself.

use std::collections::HashSet;

use vatforge_core::{Result, Staging};
use vatforge_deform::Span;
use vatforge_package::Layout;
use vatforge_package::manifest::{self, Box3, Mode, Texture};
use vatforge_package::play::{FrameStream, Holds};
use vatforge_package::texture::Format;

use super::replay::PointReplay;
use super::stream::PosedStream;
use super::{colors, measure, textures};
use crate::clips::PlannedClip;
use crate::encoding::contract::{Blame, Encoded, Encoding, FrameErrors, Replay, Storage, Tolerance};
use crate::plan::Plan;
use crate::settings::{Normals, Pace};

pub(in crate::encoding) fn prepare(plan: &mut Plan<'_>) -> Result<Box<dyn Encoding>> {
    if plan.settings.search.pace != Pace::Fewest {
        plan.layout(plan.model.point_count())?;
    }
    plan.require_affordable()?;
    plan.survey(&[])?;
    Ok(plain_encoding())
}

/// Soft mode needs nothing made ready, so it can also stand for blending in general.
pub(crate) fn plain_encoding() -> Box<dyn Encoding> {
    Box::new(SoftEncoding)
}

struct SoftEncoding;

impl Encoding for SoftEncoding {
    fn takes(&self, plan: &Plan<'_>, format: Format) -> bool {
        format != Format::Exr15 && plan.settings.textures.normals.fit(format)
    }

    fn gpu_bytes(&self, plan: &Plan<'_>, format: Format, frames: u64) -> Option<u64> {
        let settings = &plan.settings.textures;
        let layout = settings.limits.fit(plan.model.point_count() as u32, frames)?;
        let formats = [
            Some(format),
            (settings.normals == Normals::Texture).then_some(Format::Png8),
            plan.model.settings.tangents.then_some(Format::Png8),
            plan.color_format,
            plan.carrying.as_ref().map(|carrying| carrying.format),
        ];
        Some(layout.texels() * formats.into_iter().flatten().map(Format::gpu_bytes_per_texel).sum::<u64>())
    }

    fn rounding_bounds(&self, plan: &Plan<'_>, format: Format) -> Vec<f64> {
        let ranges: Vec<Box3> = plan.timeline.clips.iter().map(|planned| planned.clip.range).collect();
        plan.rounding_bounds(&ranges, format)
    }

    fn replay<'a>(&'a self, plan: &'a Plan<'a>) -> Box<dyn Replay + 'a> {
        Box::new(PointReplay::new(plan, None))
    }

    fn encode(&self, plan: &mut Plan<'_>, format: Format, is_retimed: bool) -> Result<Box<dyn Encoded>> {
        if is_retimed {
            plan.measure_reach(&[])?;
        }
        let layout = plan.layout(plan.model.point_count())?;
        let rounding = self.rounding_bounds(plan, format);
        plan.settle_ranges(format)?;
        Ok(Box::new(EncodedPoints { layout, format, rounding }))
    }
}

struct EncodedPoints {
    layout: Layout,
    format: Format,
    /// For each clip, an error that it cannot exceed.
    rounding: Vec<f64>,
}

impl Encoded for EncodedPoints {
    fn storage(&self, plan: &Plan<'_>, name: &str) -> Storage {
        Storage {
            normal: match plan.settings.textures.normals {
                Normals::Texture => Some(manifest::Normals::Texture(Texture::named(name, "nrm", Format::Png8))),
                Normals::Packed => Some(manifest::Normals::PositionAlpha),
                Normals::None => None,
            },
            tangent: plan.model.settings.tangents.then(|| Texture::named(name, "tan", Format::Png8)),
            color: plan.color_format.map(|format| Texture::named(name, "col", format)),
            attributes: plan.carrying.as_ref().map(|carrying| carrying.to_manifest(name)),
            ..Storage::new(Mode::Soft, self.layout, Texture::named(name, "pos", self.format))
        }
    }

    fn shape<'a>(&'a self, plan: &'a Plan<'_>) -> Span<'a> {
        plan.model.rest(0..plan.model.point_count())
    }

    fn index_uv(&self, point: u32) -> [f32; 2] {
        self.layout.index_uv(point)
    }

    fn measure(&self, plan: &Plan<'_>, tolerance: Tolerance) -> Result<Option<FrameErrors>> {
        measure::position_error(plan, self.format, tolerance.metres, |_| true)
    }

    /// Poses only the clips that could miss the limit, which is usually none.
    fn passes_quickly(&self, plan: &Plan<'_>, tolerance: Tolerance) -> Result<Option<bool>> {
        let clips = plan.timeline.clips.iter().zip(&self.rounding);
        let doubtful = clips.filter(|(_, bound)| **bound > tolerance.metres);
        let doubtful: HashSet<u32> = doubtful.map(|(planned, _)| planned.clip.first_frame).collect();
        let is_doubtful = |planned: &PlannedClip| doubtful.contains(&planned.clip.first_frame);
        Ok(Some(measure::position_error(plan, self.format, tolerance.metres, is_doubtful)?.is_some()))
    }

    fn replay<'a>(&'a self, plan: &'a Plan<'a>) -> Box<dyn Replay + 'a> {
        Box::new(PointReplay::new(plan, Some(self.format)))
    }

    fn stream<'a>(&'a self, plan: &'a Plan<'a>, holds: Holds) -> Box<dyn FrameStream + 'a> {
        Box::new(PosedStream::new(plan, holds, self.format))
    }

    fn write(&self, plan: &Plan<'_>, name: &str, staging: &mut Staging) -> Result<Option<FrameErrors>> {
        let errors = textures::write(plan, &self.layout, self.format, name, staging)?;
        for (holds, suffix) in [(Holds::Colors, "col"), (Holds::Attributes, "attr")] {
            colors::write(plan, holds, &self.layout, &format!("{name}_{suffix}"), staging)?;
        }
        Ok(Some(errors))
    }

    fn blame(&self, plan: &Plan<'_>) -> Blame {
        Blame::format_or(plan, self.format, self.format.to_string(), "move the model nearer to the origin")
    }
}
