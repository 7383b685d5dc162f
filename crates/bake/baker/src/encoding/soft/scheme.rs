//! Which textures a soft bake has, and which points have texels in them.
//!
//! A plain bake has a texel for every point, and any reader of version 1 plays it. A compact one pairs its directions, and
//! leaves out what never changes.

use std::ops::Range;
use std::sync::Arc;

use vatforge_core::Result;
use vatforge_deform::{Deformer, Gathered, Model, Span, Vectors};
use vatforge_package::play::Holds;
use vatforge_package::texture::Format;
use vatforge_package::{Layout, Quantizer};

use super::colors;
use crate::plan::{Plan, Stillness};
use crate::settings::Normals;

/// One of a bake's textures.
#[derive(Debug, Clone, Copy)]
pub(super) struct Image {
    pub holds: Holds,
    pub suffix: &'static str,
    pub format: Format,
    /// Two channels are a direction's code, and a pixel then has two texels.
    pub channels: usize,
}

impl Image {
    /// The textures of a bake, which is compact if it knows what is still.
    pub fn all(plan: &Plan<'_>, format: Format, stillness: Option<&Stillness>) -> Vec<Self> {
        let normals = plan.settings.textures.normals;
        let has_normals = normals == Normals::Texture && stillness.is_none_or(|known| known.has_turning_normals);
        let of_direction = if stillness.is_some() { 2 } else { 3 };
        let all = [
            (Holds::Positions, "pos", Some(format), 3 + usize::from(normals == Normals::Packed)),
            (Holds::Normals, "nrm", has_normals.then_some(Format::Png8), of_direction),
            (Holds::Tangents, "tan", plan.model.settings.tangents.then_some(Format::Png8), of_direction),
            (Holds::Colors, "col", colors::format(plan, Holds::Colors), 4),
            (Holds::Attributes, "attr", colors::format(plan, Holds::Attributes), 4),
        ];
        let image = |(holds, suffix, format, channels): (_, _, Option<Format>, _)| {
            Some(Self { holds, suffix, format: format?, channels })
        };
        all.into_iter().filter_map(image).collect()
    }

    pub fn gpu_bytes(&self, layout: Layout) -> u64 {
        self.format.gpu_bytes_per_texel() * if self.channels == 2 { layout.in_pairs() } else { layout }.texels()
    }

    pub fn directions_in<'s>(&self, span: Span<'s>) -> Vectors<'s> {
        if self.holds == Holds::Normals { span.normals } else { span.tangents }.unwrap_or_default()
    }

    /// Fills the channels of a texture of directions, from some points when posed and at rest. Paired ones are exact bytes
    /// already, so for those it gives the sine of the widest angle that they cost.
    pub fn directions(&self, quantizer: Quantizer, spans: [Span<'_>; 2], channels: &mut [Vec<f32>]) -> Option<f32> {
        let [posed, own] = spans.map(|span| self.directions_in(span));
        if self.channels == 2 {
            return Some(quantizer.paired_directions(posed, own, channels));
        }
        quantizer.directions(posed, channels);
        None
    }
}

pub(super) struct Scheme {
    pub layout: Layout,
    pub images: Vec<Image>,
    pub stillness: Option<Arc<Stillness>>,
    /// There are none when every point has the texel of its own number.
    slots: Option<Slots>,
}

/// The points that have a texel: those that move, and the first still one of each section, which stands for the others.
struct Slots {
    points: Vec<u32>,
    of_point: Vec<u32>,
    still: Vec<u32>,
    rest: Gathered,
}

impl Scheme {
    pub fn new(plan: &Plan<'_>, format: Format, stillness: Option<Arc<Stillness>>) -> Result<Self> {
        let slots = stillness.as_ref().filter(|known| known.is_still.contains(&true));
        let slots = slots.map(|known| Slots::new(&plan.model, &known.is_still));
        let layout = plan.layout(slots.as_ref().map_or(plan.model.point_count(), |slots| slots.points.len()))?;
        Ok(Self { layout, images: Image::all(plan, format, stillness.as_deref()), stillness, slots })
    }

    pub fn image(&self, holds: Holds) -> Option<Image> {
        self.images.iter().copied().find(|image| image.holds == holds)
    }

    /// The format of the positions.
    pub fn format(&self) -> Format {
        self.images[0].format
    }

    pub fn texel_of(&self, point: u32) -> u32 {
        self.slots.as_ref().map_or(point, |slots| slots.of_point[point as usize])
    }

    pub fn point_of(&self, texel: usize) -> usize {
        self.slots.as_ref().map_or(texel, |slots| slots.points[texel] as usize)
    }

    pub fn still_texels(&self) -> Vec<u32> {
        self.slots.as_ref().map(|slots| slots.still.clone()).unwrap_or_default()
    }

    /// The points of some texels in the deformer's pose, and then at rest.
    pub fn spans<'s>(
        &'s self,
        model: &'s Model<'_>,
        deformer: &'s mut Deformer<'_>,
        texels: Range<usize>,
        gathered: &'s mut Gathered,
    ) -> [Span<'s>; 2] {
        let Some(slots) = &self.slots else { return [deformer.span(texels.clone()), model.rest(texels)] };
        let points = &slots.points[texels.clone()];
        let first = points[0] as usize;
        let posed = deformer.span(first..points[points.len() - 1] as usize + 1);
        gathered.gather(posed, points.iter().map(|&point| point as usize - first));
        let rest = slots.rest.span(texels.clone());
        // Its own rounding would move all the points that it stands for.
        for still in slots.still.iter().map(|&slot| slot as usize).filter(|slot| texels.contains(slot)) {
            gathered.copy_point(still - texels.start, rest);
        }
        [gathered.span(0..texels.len()), rest]
    }
}

impl Slots {
    fn new(model: &Model<'_>, is_still: &[bool]) -> Self {
        let (mut points, mut of_point, mut still) = (Vec::new(), Vec::new(), Vec::<u32>::new());
        for (point, &is_still) in is_still.iter().enumerate() {
            let is_in_section =
                |&slot: &u32| model.section_of(points[slot as usize] as usize) == model.section_of(point);
            let shared = still.last().copied().filter(|slot| is_still && is_in_section(slot));
            of_point.push(shared.unwrap_or(points.len() as u32));
            if shared.is_none() {
                still.extend(is_still.then_some(points.len() as u32));
                points.push(point as u32);
            }
        }
        let mut rest = Gathered::default();
        rest.gather(model.rest(0..model.point_count()), points.iter().map(|&point| point as usize));
        Self { points, of_point, still, rest }
    }
}

/// How many texels a frame has.
pub(super) fn texel_count(model: &Model<'_>, stillness: Option<&Stillness>) -> usize {
    let still = stillness.iter().flat_map(|known| (0..model.point_count()).filter(|&point| known.is_still[point]));
    let mut sections: Vec<u32> = still.map(|point| model.section_of(point)).collect();
    let moving = model.point_count() - sections.len();
    sections.dedup();
    moving + sections.len()
}
