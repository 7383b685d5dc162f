//! One mesh or point cloud of a simulation.

use std::sync::Arc;

use glam::Quat;
use vatforge_alembic::{self as abc, Attribute, Property, Schema, Shape};
use vatforge_core::{Context, Result};

use super::tags::Tags;
use crate::cache::alembic::Clock;
use crate::cache::alembic::walk::Found;
use crate::cache::attributes::check_width;
use crate::cache::frames::blend;
use crate::cache::sampled::Scope;
use crate::cache::transient::{Catalog, Chooser, Cloud, Counts, Faces, Look, Placing, Values, sample_at};
use crate::simulation::Snapshot;

/// A property or an attribute, with the times of its samples.
pub(super) struct Timed<T> {
    pub source: T,
    pub times: Arc<[f64]>,
}

impl<T> Timed<T> {
    pub fn sample(&self, time: f64) -> usize {
        sample_at(&self.times, time).0
    }
}

type Numbers = Option<Timed<Attribute>>;

/// What every member is opened with.
pub(super) struct Opening<'a> {
    pub clock: &'a Clock,
    pub chooser: &'a Chooser,
    pub attributes: &'a [String],
    pub is_houdini: bool,
}

impl Opening<'_> {
    pub fn property(&self, found: Option<Property>) -> Result<Option<Timed<Property>>> {
        found.map(|source| Ok(Timed { times: self.clock.times(source.times()?), source })).transpose()
    }

    pub fn attribute(&self, found: Option<Attribute>) -> Result<Numbers> {
        found.map(|source| Ok(Timed { times: self.clock.times(source.times()?), source })).transpose()
    }

    fn numbers(&self, shape: &Shape, name: &str) -> Result<Numbers> {
        self.attribute(shape.attribute(name)?.filter(|found| !found.is_text())).at(name)
    }
}

pub(super) struct Member {
    pub node: usize,
    pub place: String,
    /// The times of its positions.
    pub times: Arc<[f64]>,
    shape: Shape,
    shown: Vec<(f64, bool)>,
    velocities: Option<Timed<Property>>,
    colors: Numbers,
    alphas: Numbers,
    carried: Vec<Numbers>,
    body: Body,
}

enum Body {
    Mesh(Box<Mesh>),
    Points(Box<Points>),
}

struct Mesh {
    normals: Numbers,
    uvs: Numbers,
    tags: Tags,
}

struct Points {
    ids: Option<Timed<Property>>,
    radii: Numbers,
    widths: Numbers,
    scales: Numbers,
    ages: Numbers,
    orientations: Numbers,
    is_w_first: bool,
}

impl Member {
    /// Gives nothing for an object that has no positions, or that is not chosen.
    pub fn open(found: Found, opening: &Opening<'_>, catalog: &mut Catalog) -> Result<Option<Self>> {
        let Found { object, node, place, names, shown } = found;
        let Some(shape) = Shape::of(&object)? else { return Ok(None) };
        let labels = || names.iter().map(|name| &**name).chain([object.name.as_str()]);
        let choice = opening.chooser.judge(labels());
        catalog.add_labels(labels());
        let numbers = |name: &str| opening.numbers(&shape, name);
        let (body, is_chosen) = if object.schema() == Schema::Points {
            (Body::Points(Box::new(Points::open(&shape, opening)?)), choice.is_wanted())
        } else {
            let tags = Tags::open(&object, &shape, choice, opening, catalog)?;
            let is_chosen = tags.may_be_wanted();
            (Body::Mesh(Box::new(Mesh { normals: numbers("N")?, uvs: numbers("uv")?, tags })), is_chosen)
        };
        catalog.add_object(&object.name, is_chosen);
        if !is_chosen {
            return Ok(None);
        }
        catalog.attributes.extend(shape.numeric_names()?);
        let narrow = |name: &String| {
            numbers(name)?.map(|found| check_width(name, found.source.width()).map(|()| found)).transpose()
        };
        Ok(Some(Self {
            node,
            place,
            times: opening.clock.times(shape.positions.times()?),
            shown,
            velocities: opening.property(shape.velocities()?.filter(|found| found.extent() == 3))?,
            colors: opening.attribute(shape.colors()?.filter(|found| !found.is_text()))?,
            alphas: numbers("Alpha")?,
            carried: opening.attributes.iter().map(narrow).collect::<Result<_>>()?,
            body,
            shape,
        }))
    }

    /// The times at which it may change. That of a lone sample means nothing.
    pub fn key_times(&self) -> impl Iterator<Item = f64> {
        let values = [&self.colors, &self.alphas].into_iter().chain(&self.carried).flatten().map(|own| &own.times);
        let sampled =
            values.chain([&self.times]).filter(|times| times.len() > 1).flat_map(|times| times.iter().copied());
        sampled.chain(self.shown.iter().filter(|_| self.shown.len() > 1).map(|step| step.0))
    }

    pub fn is_shown(&self, time: f64) -> bool {
        let times: Vec<f64> = self.shown.iter().map(|step| step.0).collect();
        self.shown.get(sample_at(&times, time).0).is_none_or(|step| step.1)
    }

    /// `number` is its place among the members.
    pub fn add_to(&self, number: usize, time: f64, placing: &Placing, out: &mut Snapshot) -> Result<()> {
        let (sample, since) = sample_at(&self.times, time);
        let mut points = self.shape.positions.vectors(sample)?;
        if points.is_empty() {
            return Ok(());
        }
        match &self.body {
            Body::Points(own) => {
                let mut cloud = Cloud { points, ..Cloud::default() };
                cloud.look = self.look(time, cloud.counts(), out)?;
                own.fill(&mut cloud, time, out)?;
                cloud.add_to(number, placing, out)
            }
            Body::Mesh(mesh) => {
                let Mesh { normals, uvs, tags } = &**mesh;
                let own = self.shape.faces(sample)?;
                // Another object may have more samples, between which this one goes on as it would by itself.
                if since > 0.0 && self.velocities.is_none() && self.shape.faces(sample + 1)? == own {
                    let share = since / (self.times[sample + 1] - self.times[sample]);
                    blend(&mut points, &self.shape.positions.vectors(sample + 1)?, share as f32);
                }
                let mut materials = tags.materials(time, own.sizes.len())?;
                for hole in self.shape.holes(sample)? {
                    materials.get_mut(hole as usize).map(Option::take);
                }
                let (sizes, corner_points) = (own.sizes, own.corner_points);
                let mut faces =
                    Faces { points, sizes, corner_points, is_clockwise: true, materials, ..Faces::default() };
                let counts = faces.counts();
                faces.look = Look {
                    normals: values(normals, time, 0, counts, out).at("N")?,
                    uvs: values(uvs, time, 0, counts, out).at("uv")?,
                    ..self.look(time, counts, out)?
                };
                faces.add_to(placing, out)
            }
        }
    }

    fn look(&self, time: f64, counts: Counts, out: &mut Snapshot) -> Result<Look> {
        let velocities = self.velocities.as_ref().map(|own| own.source.vectors(own.sample(time))).transpose();
        let velocities = counts.fit(Some(Scope::Point), velocities.at("velocities")?.unwrap_or_default(), out);
        let has_alpha = self.colors.as_ref().is_some_and(|colors| colors.source.width() == 4);
        let (alphas, alpha_part) = if has_alpha { (&self.colors, 3) } else { (&self.alphas, 0) };
        let mut attributes = Vec::new();
        for own in &self.carried {
            attributes.push(own.as_ref().map(|own| own.source.width()).zip(values(own, time, 0, counts, out)?));
        }
        Ok(Look {
            velocities,
            colors: values(&self.colors, time, 0, counts, out).at("colours")?,
            alphas: values(alphas, time, alpha_part, counts, out).at("opacities")?,
            attributes,
            ..Look::default()
        })
    }
}

impl Points {
    fn open(shape: &Shape, opening: &Opening<'_>) -> Result<Self> {
        let sized =
            |name, width| opening.numbers(shape, name).map(|found| found.filter(|it| it.source.width() == width));
        let orientations = sized("orient", 4)?;
        let is_quaternion = |found: &Timed<Attribute>| found.source.metadata.get("interpretation") == Some("quat");
        Ok(Self {
            ids: opening.property(shape.ids()?)?,
            radii: sized("pscale", 1)?,
            widths: sized(".widths", 1)?,
            scales: sized("scale", 3)?,
            ages: sized("age", 1)?,
            is_w_first: orientations.as_ref().is_some_and(is_quaternion) && !opening.is_houdini,
            orientations,
        })
    }

    fn fill(&self, cloud: &mut Cloud, time: f64, out: &mut Snapshot) -> Result<()> {
        let counts = cloud.counts();
        if let Some(ids) = &self.ids {
            cloud.ids = ids.source.ids(ids.sample(time)).at("ids")?.into_iter().map(u64::cast_signed).collect();
        }
        if let Some(turns) = &self.orientations {
            let [first, last] = [0, 3].map(|part| turns.source.triples(turns.sample(time), part).at("orient"));
            let turn = |([a, b, c], [d, ..]): ([f32; 3], [f32; 3])| {
                Quat::from_array(if self.is_w_first { [b, c, d, a] } else { [a, b, c, d] })
            };
            cloud.orientations = first?.into_iter().zip(last?).map(turn).collect();
        }
        cloud.radii = values(&self.radii, time, 0, counts, out).at("pscale")?;
        cloud.widths = values(&self.widths, time, 0, counts, out).at("widths")?;
        cloud.scales = values(&self.scales, time, 0, counts, out).at("scale")?;
        cloud.ages = values(&self.ages, time, 0, counts, out).at("age")?;
        Ok(())
    }
}

/// `first` is the first of each value's numbers to use.
fn values(numbers: &Numbers, time: f64, first: usize, counts: Counts, out: &mut Snapshot) -> Result<Option<Values>> {
    let Some(own) = numbers else { return Ok(None) };
    let stated = own.source.stated_scope().map(|scope| match scope {
        abc::Scope::Shape => Scope::Mesh,
        abc::Scope::Face => Scope::Face,
        abc::Scope::Point => Scope::Point,
        abc::Scope::Corner => Scope::Corner,
    });
    Ok(counts.fit(stated, own.source.triples(own.sample(time), first)?, out))
}
