//! Turns an archive's objects into nodes and meshes.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::DAffine3;
use vatforge_alembic::{Archive, Instances, Object, Schema, Shape, Xform};
use vatforge_core::{Context, Result, excerpt};

use super::mesh::{self, Mesh};
use super::{Clock, transform};
use crate::cache::sampled::{Builder, FaceKind, Key, nothing_to_bake};
use crate::limits;

/// An instance of its own ancestor would go on for ever.
const MOST_DEPTH: usize = 256;
const IN_PLACE: [Key; 1] = [Key { time: 0.0, matrix: DAffine3::IDENTITY }];

/// What an object takes from those above it.
#[derive(Clone)]
struct Inherited {
    parent: Option<usize>,
    /// The names of the objects above it, from the top.
    names: Vec<Arc<str>>,
    /// Whether it is drawn from each time on. Without any entry, it always is.
    shown: Rc<[(f64, bool)]>,
}

/// A mesh or a point cloud that has not been read.
pub(super) struct Found {
    pub object: Object,
    pub node: usize,
    /// What messages call it.
    pub place: String,
    /// The names of the objects above it, from the top.
    pub names: Vec<Arc<str>>,
    pub shown: Vec<(f64, bool)>,
}

struct Walk<'a> {
    clock: &'a Clock,
    /// The attributes to carry to the material.
    attributes: &'a [String],
    /// With this, meshes and point clouds are only listed.
    found: Option<Vec<Found>>,
    builder: Builder,
    instances: Instances,
    /// Each under the identity of its object, for its instances.
    meshes: HashMap<u64, Result<Option<Mesh>>>,
    skipped_things_move: bool,
}

pub(super) fn run(archive: &Arc<Archive>, clock: &Clock, attributes: &[String]) -> Result<Builder> {
    let Walk { builder, skipped_things_move, .. } = walk(archive, clock, attributes, None)?;
    if skipped_things_move && builder.is_still() {
        return Err(nothing_to_bake(!builder.scene.parts.is_empty(), &builder.skipped_list()));
    }
    Ok(builder)
}

/// Gives a builder that has only nodes, and the shapes on them.
pub(super) fn shapes(archive: &Arc<Archive>, clock: &Clock) -> Result<(Builder, Vec<Found>)> {
    walk(archive, clock, &[], Some(Vec::new())).map(|walk| (walk.builder, walk.found.unwrap_or_default()))
}

fn walk<'a>(
    archive: &Arc<Archive>,
    clock: &'a Clock,
    attributes: &'a [String],
    found: Option<Vec<Found>>,
) -> Result<Walk<'a>> {
    let (builder, instances) = (Builder::default(), Instances::default());
    let mut walk =
        Walk { clock, attributes, found, builder, instances, meshes: HashMap::new(), skipped_things_move: false };
    let top = Rc::new(Inherited { parent: None, names: Vec::new(), shown: Rc::default() });
    let mut waiting: Vec<_> = Object::top(archive).children()?.into_iter().rev().map(|it| (it, top.clone())).collect();
    while let Some((object, above)) = waiting.pop() {
        let name = object.name.clone();
        let mut visit = || {
            let object = walk.instances.resolve(object.clone())?;
            let passed = Rc::new(walk.visit(&object, &above)?);
            let children = object.children()?.into_iter().filter(|child| child.schema() != Schema::FaceSet);
            waiting.extend(children.rev().map(|child| (child, passed.clone())));
            limits::check(waiting.len(), limits::NODES, "objects")
        };
        visit().map_err(|error| error.at(place(&above, &name)))?;
    }
    Ok(walk)
}

/// An object's name, after that of its parent.
fn place(above: &Inherited, name: &str) -> String {
    excerpt(&above.names.last().map_or_else(|| name.to_owned(), |parent| format!("{parent}/{name}")))
}

impl Walk<'_> {
    /// Gives what the object's children inherit.
    fn visit(&mut self, object: &Object, above: &Inherited) -> Result<Inherited> {
        limits::check(above.names.len(), MOST_DEPTH, "levels of objects")?;
        let name = object.name.clone();
        let node = if object.schema() == Schema::Xform {
            let xform = Xform::of(object)?;
            let keys = transform::keys(&xform, self.clock)?;
            self.builder.add_node(name, above.parent.filter(|_| xform.inherits), &keys)?
        } else {
            self.builder.add_node(name, above.parent, &IN_PLACE)?
        };
        let own = self.visibility(object).at("visibility")?;
        let shown = if own.is_empty() { above.shown.clone() } else { overridden(&above.shown, &own).into() };
        match object.schema() {
            Schema::PolyMesh | Schema::SubD | Schema::Points if self.found.is_some() => {
                let (place, names) = (place(above, &object.name), above.names.clone());
                self.found.get_or_insert_default().push(Found {
                    object: object.clone(),
                    node,
                    place,
                    names,
                    shown: shown.to_vec(),
                });
            }
            Schema::PolyMesh | Schema::SubD => self.add_mesh(object, node, above, &shown)?,
            Schema::Points => self.skip(object, "point clouds")?,
            Schema::Curves => self.skip(object, "sets of curves")?,
            Schema::NuPatch => self.skip(object, "NURBS patches")?,
            Schema::Xform | Schema::FaceSet | Schema::Other => {}
        }
        let names = above.names.iter().cloned().chain([object.name.as_str().into()]).collect();
        Ok(Inherited { parent: Some(node), names, shown })
    }

    /// At each of its samples, an object is shown, hidden, or follows its parent.
    fn visibility(&self, object: &Object) -> Result<Vec<(f64, Option<bool>)>> {
        let Some(property) = object.visibility()? else { return Ok(Vec::new()) };
        let times = self.clock.times(property.times()?);
        // The last sample is kept too, so that the clip does not end at the last change.
        let samples = property.changes().chain((!property.is_constant()).then(|| times.len() - 1));
        let state = |sample: usize| {
            let value = property.doubles(sample)?.first().copied().unwrap_or(-1.0);
            Ok((times[sample], (value >= 0.0).then_some(value > 0.0)))
        };
        samples.map(state).collect()
    }

    fn add_mesh(&mut self, object: &Object, node: usize, above: &Inherited, shown: &[(f64, bool)]) -> Result<()> {
        let notes = &mut self.builder.scene.notes;
        let place = place(above, &object.name);
        match self
            .meshes
            .entry(object.identity())
            .or_insert_with(|| mesh::read(object, &place, self.clock, self.attributes, notes))
        {
            Ok(Some(mesh)) => {
                let outer = FaceKind { material: None, labels: above.names.clone() };
                self.builder.add_mesh(node, &mesh.built, &outer, &overridden(shown, &mesh.gaps))?;
            }
            Ok(None) => self.builder.scene.undrawn.push(crate::Undrawn { node, reason: "it is empty on every frame" }),
            Err(error) => self.builder.add_faulty(node, error.clone().at(place)),
        }
        Ok(())
    }

    fn skip(&mut self, object: &Object, kind: &str) -> Result<()> {
        *self.builder.skipped.entry(kind.into()).or_default() += 1;
        self.skipped_things_move |= Shape::of(object)?.is_some_and(|shape| !shape.positions.is_constant());
        Ok(())
    }
}

/// Follows `base` wherever `own` has no state. In Alembic, an object that says it is shown is so under a hidden parent.
fn overridden(base: &[(f64, bool)], own: &[(f64, Option<bool>)]) -> Vec<(f64, bool)> {
    fn at<T: Copy>(steps: &[(f64, T)], time: f64) -> Option<T> {
        steps.get(steps.partition_point(|step| step.0 <= time).saturating_sub(1)).map(|step| step.1)
    }
    // The time of a lone sample means nothing, and must not lengthen the clip.
    let of_base = base.iter().filter(|_| base.len() > 1).map(|step| step.0);
    let mut times: Vec<f64> = of_base.chain(own.iter().filter(|_| own.len() > 1).map(|step| step.0)).collect();
    times.sort_unstable_by(f64::total_cmp);
    times.dedup();
    times.resize(times.len().max(1), 0.0);
    times.into_iter().map(|time| (time, at(own, time).flatten().or(at(base, time)).unwrap_or(true))).collect()
}
