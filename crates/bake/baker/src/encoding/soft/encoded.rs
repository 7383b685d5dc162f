//! How soft mode sizes, measures and writes itself.

use std::collections::HashSet;
use std::sync::Arc;

use vatforge_core::{Result, Staging};
use vatforge_deform::Span;
use vatforge_package::manifest::{self, Box3, Mode, Texture};
use vatforge_package::play::{FrameStream, Holds};
use vatforge_package::texture::Format;

use super::replay::PointReplay;
use super::scheme::{Image, Scheme, texel_count};
use super::stream::PosedStream;
use super::{colors, measure, textures};
use crate::clips::PlannedClip;
use crate::encoding::contract::{Blame, Encoded, Encoding, FrameErrors, Replay, Storage, Tolerance};
use crate::plan::{Plan, Stillness};
use crate::settings::{Normals, Pace};

/// Eight bits a channel turn a normal by up to this.
const BYTE_DEGREES: f32 = 0.39;

pub(in crate::encoding) fn prepare(plan: &mut Plan<'_>) -> Result<Box<dyn Encoding>> {
    let is_compact = plan.settings.formats().into_iter().any(|format| plan.settings.is_compact(format));
    let require_fit = |plan: &Plan<'_>, stillness: Option<&Stillness>| match plan.settings.search.pace {
        Pace::Fewest => Ok(()),
        _ => plan.layout(texel_count(&plan.model, stillness)).map(drop),
    };
    if !is_compact {
        require_fit(plan, None)?;
    }
    plan.require_affordable()?;
    plan.survey(&[])?;
    let stillness = is_compact.then(|| plan.find_still_points()).transpose()?;
    require_fit(plan, stillness.as_deref())?;
    Ok(Box::new(SoftEncoding { stillness }))
}

/// A plain bake needs nothing made ready, so it can also stand for blending in general.
pub(crate) fn plain_encoding() -> Box<dyn Encoding> {
    Box::new(SoftEncoding { stillness: None })
}

struct SoftEncoding {
    /// It is known if some format is compact.
    stillness: Option<Arc<Stillness>>,
}

impl SoftEncoding {
    fn stillness(&self, plan: &Plan<'_>, format: Format) -> Option<&Stillness> {
        self.stillness.as_deref().filter(|_| plan.settings.is_compact(format))
    }
}

impl Encoding for SoftEncoding {
    fn takes(&self, plan: &Plan<'_>, format: Format) -> bool {
        // png11 takes the same four bytes.
        let is_outdone = format == Format::Png8 && plan.settings.is_compact(format);
        !is_outdone && plan.settings.textures.normals.fit(format)
    }

    fn gpu_bytes(&self, plan: &Plan<'_>, format: Format, frames: u64) -> Option<u64> {
        let stillness = self.stillness(plan, format);
        let layout = plan.settings.textures.limits.fit(texel_count(&plan.model, stillness) as u32, frames)?;
        Some(Image::all(plan, format, stillness).iter().map(|image| image.gpu_bytes(layout)).sum())
    }

    fn fetches(&self, plan: &Plan<'_>, format: Format) -> usize {
        Image::all(plan, format, self.stillness(plan, format)).iter().map(|image| 2 * image.format.file_count()).sum()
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
        let stillness = plan.settings.is_compact(format).then(|| plan.find_still_points()).transpose()?;
        let scheme = Scheme::new(plan, format, stillness)?;
        let mut rounding = self.rounding_bounds(plan, format);
        rounding.iter_mut().for_each(|bound| *bound *= 1.0 + Format::MOST_WIDENING);
        plan.settle_ranges(format)?;
        let zero = if scheme.still_texels().is_empty() { Box3::EMPTY } else { Box3::default() };
        for planned in plan.timeline.clips.iter_mut().filter(|_| plan.settings.textures.is_normalized) {
            planned.clip.range = format.range_for(planned.clip.range.union(zero));
        }
        Ok(Box::new(EncodedPoints { scheme, rounding }))
    }
}

struct EncodedPoints {
    scheme: Scheme,
    /// For each clip, an error that it cannot exceed.
    rounding: Vec<f64>,
}

impl EncodedPoints {
    /// Measures the clips whose bound on their error is wanted.
    fn measure_some(
        &self,
        plan: &Plan<'_>,
        tolerance: Tolerance,
        is_wanted: impl Fn(f64) -> bool,
    ) -> Result<Option<FrameErrors>> {
        let clips = plan.timeline.clips.iter().zip(&self.rounding).filter(|(_, bound)| is_wanted(**bound));
        let firsts: HashSet<u32> = clips.map(|(planned, _)| planned.clip.first_frame).collect();
        let is_among = |planned: &PlannedClip| firsts.contains(&planned.clip.first_frame);
        measure::position_error(plan, self.scheme.format(), tolerance.metres, is_among)
    }
}

impl Encoded for EncodedPoints {
    fn storage(&self, plan: &Plan<'_>, name: &str) -> Storage {
        let scheme = &self.scheme;
        let texture = |holds| scheme.image(holds).map(|image| Texture::named(name, image.suffix, image.format));
        Storage {
            normal: match plan.settings.textures.normals {
                Normals::Texture => {
                    Some(texture(Holds::Normals).map_or(manifest::Normals::Mesh, manifest::Normals::Texture))
                }
                Normals::Packed => Some(manifest::Normals::PositionAlpha),
                Normals::None => None,
            },
            tangent: texture(Holds::Tangents),
            color: texture(Holds::Colors),
            attributes: plan.carrying.as_ref().map(|carrying| carrying.to_manifest(name)),
            still_points: scheme.still_texels(),
            has_paired_directions: scheme.images.iter().any(|image| image.channels == 2),
            ..Storage::new(Mode::Soft, scheme.layout, Texture::named(name, scheme.images[0].suffix, scheme.format()))
        }
    }

    fn shape<'a>(&'a self, plan: &'a Plan<'_>) -> Span<'a> {
        plan.model.rest(0..plan.model.point_count())
    }

    fn index_uv(&self, point: u32) -> [f32; 2] {
        self.scheme.layout.index_uv(self.scheme.texel_of(point))
    }

    /// Poses the clips whose bound is widest, and then only those whose bound leaves room for a worse error.
    fn measure(&self, plan: &Plan<'_>, tolerance: Tolerance) -> Result<Option<FrameErrors>> {
        let widest = self.rounding.iter().copied().fold(0.0, f64::max);
        let Some(known) = self.measure_some(plan, tolerance, |bound| bound == widest)? else { return Ok(None) };
        let could_be_worse = |bound| (f64::from(known.worst.position)..widest).contains(&bound);
        Ok(self.measure_some(plan, tolerance, could_be_worse)?.map(|others| known.with(others)))
    }

    /// Poses only the clips that could miss the limit, which is usually none.
    fn passes_quickly(&self, plan: &Plan<'_>, tolerance: Tolerance) -> Result<Option<bool>> {
        if tolerance.normal_degrees < BYTE_DEGREES && self.scheme.image(Holds::Normals).is_some() {
            return Ok(Some(false));
        }
        Ok(Some(self.measure_some(plan, tolerance, |bound| bound > tolerance.metres)?.is_some()))
    }

    fn replay<'a>(&'a self, plan: &'a Plan<'a>) -> Box<dyn Replay + 'a> {
        Box::new(PointReplay::new(plan, Some(self.scheme.format())))
    }

    fn stream<'a>(&'a self, plan: &'a Plan<'a>, holds: Holds) -> Box<dyn FrameStream + 'a> {
        Box::new(PosedStream::new(plan, holds, &self.scheme))
    }

    fn write(&self, plan: &Plan<'_>, name: &str, staging: &mut Staging) -> Result<Option<FrameErrors>> {
        let errors = textures::write(plan, &self.scheme, name, staging)?;
        for image in [Holds::Colors, Holds::Attributes].into_iter().filter_map(|holds| self.scheme.image(holds)) {
            colors::write(plan, &self.scheme, image, name, staging)?;
        }
        let loss = self.scheme.stillness.as_ref().map(|known| known.loss).unwrap_or_default();
        Ok(Some(FrameErrors { worst: errors.worst.worst(loss), ..errors }))
    }

    fn blame(&self, plan: &Plan<'_>) -> Blame {
        Blame::format_or(
            plan,
            self.scheme.format(),
            self.scheme.format().to_string(),
            "move the model nearer to the origin",
        )
    }
}
