//! The values that `--attribute` carries to the material: their channels, their format, and soft mode's frames of them.

use glam::{Vec3, Vec4};
use vatforge_core::{Error, Finding, Result, Rule, excerpt};
use vatforge_deform::Model;
use vatforge_package::manifest::{Attribute, Attributes, Texture};
use vatforge_package::texture::Format;
use vatforge_scene::Pose;

use crate::clips::{PlannedClip, Timeline};
use crate::plan::Place;

/// How far a stored value may be from the source's, as a share of the attribute's range.
pub const LIMIT: f32 = 1e-3;
/// Half floats count exactly up to here, and round by at most one part in this many.
const HALF_STEPS: f32 = 2048.0;
const LARGEST_HALF: f32 = 65504.0;

/// What is known of one attribute's values.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spread {
    components: usize,
    min: f32,
    max: f32,
    is_whole: bool,
}

impl Spread {
    pub const EMPTY: Self = Self { components: 0, min: f32::MAX, max: f32::MIN, is_whole: true };

    pub fn of(components: usize, values: &[Vec3]) -> Self {
        let numbers = values.iter().flat_map(|value| value.to_array().into_iter().take(components));
        let alone =
            |number: f32| Self { components, min: number, max: number, is_whole: number as i32 as f32 == number };
        numbers.map(alone).fold(Self::EMPTY, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            components: self.components.max(other.components),
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            is_whole: self.is_whole && other.is_whole,
        }
    }

    fn fits_halves(self) -> bool {
        let largest = self.min.abs().max(self.max.abs());
        // Below this, half floats lose bits.
        let is_fine = (1e-3..=LARGEST_HALF).contains(&largest) && largest / HALF_STEPS <= LIMIT * (self.max - self.min);
        if self.is_whole { largest <= HALF_STEPS } else { is_fine }
    }
}

/// The attributes of a bake, in the order of their channels.
#[derive(Debug, Clone)]
pub struct Carrying {
    pub list: Vec<Attribute>,
    pub format: Format,
}

impl Carrying {
    /// There is a spread for each name. Gives nothing if there are no names.
    pub(crate) fn new(names: &[String], spreads: &[Spread]) -> Result<Option<Self>> {
        let mut list = Vec::new();
        for (name, &Spread { components, min, max, .. }) in names.iter().zip(spreads) {
            if components == 0 {
                let fault = format!("{} has no values on what is baked", excerpt(name));
                return Err(Error::of_option(
                    "attribute",
                    fault,
                    "check its name, and export it as a point attribute in Alembic, USD or Houdini's geometry",
                ));
            }
            list.push(Attribute { name: name.clone(), components, min, max });
        }
        let channels: usize = list.iter().map(|attribute| attribute.components).sum();
        if channels > Attributes::CHANNELS {
            let fault = format!("names {channels} numbers for each point, and a texel holds {}", Attributes::CHANNELS);
            return Err(Error::of_option("attribute", fault, "name fewer attributes"));
        }
        let format = if spreads.iter().all(|spread| spread.fits_halves()) { Format::Exr16 } else { Format::Exr32 };
        Ok((!list.is_empty()).then_some(Self { list, format }))
    }

    /// Looks at every key that the clips play.
    pub(crate) fn of_model(names: &[String], model: &Model<'_>, timeline: &Timeline) -> Result<Option<Self>> {
        let mut spreads = vec![Spread::EMPTY; names.len()];
        for planned in timeline.clips.iter().filter(|_| !names.is_empty()) {
            for time in keys(model, planned) {
                let pose = planned.pose(model.scene, time);
                for (index, spread) in spreads.iter_mut().enumerate() {
                    let (components, values) = model.attribute(index, &pose)?;
                    *spread = spread.union(Spread::of(components, &values));
                }
            }
        }
        Self::new(names, &spreads)
    }

    pub(crate) fn to_manifest(&self, name: &str) -> Attributes {
        Attributes { texture: Texture::named(name, "attr", self.format), list: self.list.clone() }
    }

    /// Joins the values of each attribute, which may be missing, into a texel for each of `count` points.
    pub(crate) fn texels<'a>(&self, count: usize, values: impl IntoIterator<Item = &'a [Vec3]>) -> Vec<Vec4> {
        let (mut texels, mut first) = (vec![Vec4::ZERO; count], 0);
        for (attribute, values) in self.list.iter().zip(values) {
            for (texel, value) in texels.iter_mut().zip(values) {
                (0..attribute.components).for_each(|part| texel[first + part] = value[part]);
            }
            first += attribute.components;
        }
        texels
    }

    /// A texel for each of a model's points.
    pub fn in_pose(&self, model: &Model<'_>, pose: &Pose) -> Result<Vec<Vec4>> {
        let all = (0..self.list.len()).map(|index| Ok(model.attribute(index, pose)?.1)).collect::<Result<Vec<_>>>()?;
        Ok(self.texels(model.point_count(), all.iter().map(Vec::as_slice)))
    }

    /// Gives the largest difference between two texels, as a share of its attribute's range.
    pub fn gauge(&self) -> impl Fn(Vec4, Vec4) -> f32 + use<> {
        let mut ranges = Vec4::ONE;
        let channels = self.list.iter().flat_map(|attribute| std::iter::repeat_n(attribute, attribute.components));
        for (channel, Attribute { min, max, .. }) in channels.enumerate() {
            ranges[channel] = if max > min { max - min } else { max.abs().max(1e-20) };
        }
        move |found, wanted| {
            if found.is_finite() { ((found - wanted).abs() / ranges).max_element() } else { f32::INFINITY }
        }
    }
}

/// A clip's ends, and the attributes' keys between them.
fn keys(model: &Model<'_>, planned: &PlannedClip) -> impl Iterator<Item = f64> + use<> {
    let (start, duration) = (planned.clip.source.start, planned.clip.duration);
    let keys = planned.animation.map(|animation| model.attribute_keys(animation)).unwrap_or_default();
    keys.into_iter().map(move |key| key - start).filter(move |&key| key > 0.0 && key < duration).chain([0.0, duration])
}

/// Whether some attribute is not the same throughout a clip.
pub(crate) fn changes_in(carrying: &Carrying, model: &Model<'_>, planned: &PlannedClip) -> Result<bool> {
    let at = |time| carrying.in_pose(model, &planned.pose(model.scene, time));
    let first = at(0.0)?;
    for time in keys(model, planned) {
        if at(time)? != first {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `share` is what [`Carrying::gauge`] gives for the worst texel.
pub fn finding(share: f32, place: &Place) -> Option<Finding> {
    let (percent, limit) = (100.0 * share, 100.0 * LIMIT);
    let message =
        format!("an attribute is {percent:.2}% of its range from the source's in {place}; the limit is {limit}%");
    (share > LIMIT).then(|| Finding::new(Rule::AttributeError, 1, message, "bake the package again"))
}
