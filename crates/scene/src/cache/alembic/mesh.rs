//! One PolyMesh, or the cage of one SubD.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use vatforge_alembic::{self as abc, Faces, Object, Schema, Shape};
use vatforge_core::{Context, Error, Finding, Result, Rule, excerpt};

use super::Clock;
use crate::cache::attributes::{check_scope, check_width};
use crate::cache::changing_topology;
use crate::cache::frames::check_points;
use crate::cache::sampled::{Attribute, BuiltMesh, Change, FaceKind, SampledMesh, Scope, Stream};
use crate::limits;

pub(super) struct Mesh {
    pub built: BuiltMesh,
    /// From each time on, it is hidden because it is empty, or else left as it would be.
    pub gaps: Vec<(f64, Option<bool>)>,
}

/// A mesh with the one set of faces that it has whenever it is not empty.
struct Reader<'a> {
    shape: &'a Shape,
    place: &'a str,
    clock: &'a Clock,
    faces: Faces,
    point_count: usize,
    /// The first sample that is not empty.
    first: usize,
}

/// Gives nothing for a mesh that is always empty.
pub(super) fn read(
    object: &Object,
    place: &str,
    clock: &Clock,
    carried: &[String],
    notes: &mut Vec<Finding>,
) -> Result<Option<Mesh>> {
    let Some(shape) = Shape::of(object)? else { return Ok(None) };
    let times = clock.times(shape.positions.times()?);
    let mut reader = Reader { shape: &shape, place, clock, faces: Faces::default(), point_count: 0, first: 0 };
    let states = reader.settle_faces(&times)?;
    let filled = states.iter().filter(|(_, is_filled)| *is_filled).map(|&(sample, _)| sample);
    let changes: Vec<Change> = filled.map(|sample| Change { sample, address: sample as u64 }).collect();
    if changes.is_empty() {
        return Ok(None);
    }
    let last = states.last().map(|&(_, is_filled)| (times.len() - 1, is_filled));
    let has_gaps = changes.len() < states.len();
    let gaps = states.into_iter().chain(last).filter(|_| has_gaps);
    let gaps = gaps.map(|(sample, is_filled)| (times[sample], (!is_filled).then_some(false))).collect();

    let property = shape.positions.clone();
    let positions = reader.stream(times, changes, "P", move |sample| {
        property.vectors(sample).and_then(|points| check_points(&points).map(|()| points))
    });
    let colors = shape.colors()?;
    let (alphas, alpha_part) = match colors.clone().filter(|colors| colors.width() == 4) {
        Some(colors) => (Some(colors), 3),
        None => (shape.attribute("Alpha")?, 0),
    };
    let (kinds, face_kinds) = reader.kinds(object)?;
    let mesh = SampledMesh {
        velocities: reader.velocities()?,
        positions,
        source_points: None,
        kinds,
        face_kinds,
        normals: reader.attribute(shape.attribute("N")?, "normals", 0, notes)?,
        uvs: reader.attribute(shape.attribute("uv")?, "UVs", 0, notes)?,
        colors: reader.attribute(colors, "colours", 0, notes)?,
        alphas: reader.attribute(alphas, "opacities", alpha_part, notes)?,
        carried: carried.iter().map(|name| reader.carried(name, notes)).collect::<Result<_>>()?,
        face_sizes: reader.faces.sizes,
        corner_points: reader.faces.corner_points,
    };
    Ok(Some(Mesh { built: mesh.build()?, gaps }))
}

impl Reader<'_> {
    /// Gives each sample at which anything changes, and whether it has faces.
    fn settle_faces(&mut self, times: &[f64]) -> Result<Vec<(usize, bool)>> {
        let new_faces: BTreeSet<usize> = self.shape.face_changes().filter(|&sample| sample < times.len()).collect();
        let samples: BTreeSet<usize> = self.shape.positions.changes().chain(new_faces.iter().copied()).collect();
        let mut states: Vec<(usize, bool)> = Vec::new();
        for sample in samples {
            let locate = |error| self.clock.locate(error, times[sample]);
            let points = self.shape.positions.count(sample).map_err(locate)?;
            limits::check(points, limits::VERTICES, "points").map_err(locate)?;
            let was_filled = states.last().is_some_and(|state| state.1);
            if was_filled && points == self.point_count && !new_faces.contains(&sample) {
                states.push((sample, true));
                continue;
            }
            let is_first = self.point_count == 0;
            let counts = |kind, now, before| {
                let change =
                    format!("it has {now} {kind}, and frame {} has {before}", self.clock.frame(times[self.first]));
                changing_topology(self.clock.frame(times[sample]), &change)
            };
            if !is_first && points != 0 && points != self.point_count {
                return Err(counts("points", points, self.point_count));
            }
            let faces = self.shape.faces(sample).map_err(locate)?;
            states.push((sample, !faces.sizes.is_empty()));
            if faces.sizes.is_empty() || faces == self.faces {
                continue;
            } else if is_first {
                (self.faces, self.point_count, self.first) = (faces, points, sample);
            } else if faces.sizes.len() != self.faces.sizes.len() {
                return Err(counts("faces", faces.sizes.len(), self.faces.sizes.len()));
            } else {
                return Err(changing_topology(self.clock.frame(times[sample]), "its faces join other points"));
            }
        }
        Ok(states)
    }

    fn stream(
        &self,
        times: Arc<[f64]>,
        changes: Vec<Change>,
        what: &str,
        read: impl Fn(usize) -> Result<Vec<[f32; 3]>> + Send + Sync + 'static,
    ) -> Stream {
        let (clock, own_times, place) = (self.clock.clone(), times.clone(), format!("{what} of {}", self.place));
        let read = move |sample: u64| {
            read(sample as usize).map_err(|error| clock.locate(error.at(&place), own_times[sample as usize]))
        };
        Stream { times, changes, read: Arc::new(read) }
    }

    /// They only tell which way a piece has turned, so those that do not fit the points count as zero.
    fn velocities(&self) -> Result<Option<Stream>> {
        let Some(property) = self.shape.velocities()?.filter(|property| property.extent() == 3) else {
            return Ok(None);
        };
        let changes = property.changes().map(|sample| Change { sample, address: sample as u64 }).collect();
        let (count, stretch) = (self.point_count, self.clock.stretch as f32);
        let times = self.clock.times(property.times().at("velocities")?);
        Ok(Some(self.stream(times, changes, "velocities", move |sample| {
            let mut values = property.vectors(sample)?;
            values.as_flattened_mut().iter_mut().for_each(|part| *part /= stretch);
            Ok(if values.len() == count { values } else { vec![[0.0; 3]; count] })
        })))
    }

    /// The scope that the file states, or else one that has this many values.
    fn scope(&self, stated: Option<abc::Scope>, count: usize) -> Option<Scope> {
        let scopes = [
            (abc::Scope::Corner, Scope::Corner, self.faces.corner_points.len()),
            (abc::Scope::Point, Scope::Point, self.point_count),
            (abc::Scope::Face, Scope::Face, self.faces.sizes.len()),
            (abc::Scope::Shape, Scope::Mesh, 1),
        ];
        let fitting = scopes.into_iter().filter(|&(_, _, needed)| needed == count);
        fitting.min_by_key(|&(theirs, ..)| Some(theirs) != stated).map(|(_, ours, _)| ours)
    }

    /// One that does not fit the mesh is left out, as renderers do. `first` is the first of its numbers to use.
    fn attribute(
        &self,
        found: Option<abc::Attribute>,
        what: &str,
        first: usize,
        notes: &mut Vec<Finding>,
    ) -> Result<Option<Attribute>> {
        let Some(found) = found.filter(|found| !found.is_text()) else { return Ok(None) };
        let times = self.clock.times(found.times().at(what)?);
        let (mut changes, mut count) = (Vec::new(), 0);
        for sample in found.changes() {
            let locate = |error: Error| self.clock.locate(error.at(what), times[sample]);
            let own = found.count(sample).map_err(locate)?;
            if own > 0 && count > 0 && own != count {
                return Err(locate(Error::malformed(format!("their number changes from {count} to {own}"))));
            }
            count = count.max(own);
            changes.extend((own > 0).then_some(Change { sample, address: sample as u64 }));
        }
        let Some(scope) = self.scope(found.stated_scope(), count) else {
            let message = format!("the {count} {what} of {} do not fit its faces, and were left out", self.place);
            notes.extend((count > 0).then(|| Finding::new(Rule::DroppedChannel, 1, message, "export the mesh again")));
            return Ok(None);
        };
        let read = move |sample| {
            let mut values = found.triples(sample, first)?;
            if values.len() != count {
                return Err(Error::malformed(format!("there are {} values, and should be {count}", values.len())));
            }
            // A collapsed face has a normal of NaN.
            values.as_flattened_mut().iter_mut().for_each(|part| *part = if part.is_finite() { *part } else { 0.0 });
            Ok(values)
        };
        Ok(Some(Attribute { scope, stream: self.stream(times, changes, what, read) }))
    }

    /// An attribute that the user wants carried to the material, with its components.
    fn carried(&self, name: &str, notes: &mut Vec<Finding>) -> Result<Option<(usize, Attribute)>> {
        let found = self.shape.attribute(name)?;
        let width = found.as_ref().map_or(0, abc::Attribute::width);
        let Some(attribute) = self.attribute(found, &format!("values of {}", excerpt(name)), 0, notes)? else {
            return Ok(None);
        };
        check_width(name, width).and_then(|()| check_scope(name, attribute.scope))?;
        Ok(Some((width, attribute)))
    }

    /// A face set is a material, and a name for `--include`. Houdini also writes both as text on the faces.
    fn kinds(&self, object: &Object) -> Result<(Vec<FaceKind>, Vec<Option<usize>>)> {
        let mut kinds = Kinds { all: vec![FaceKind::default()], of_faces: vec![Some(0); self.faces.sizes.len()] };
        for set in object.children()?.iter().filter(|child| child.schema() == Schema::FaceSet) {
            let name: Arc<str> = set.name.as_str().into();
            let faces = set.set_faces()?.into_iter().map(|face| (face as usize, 0));
            kinds.refine(faces, |kind, _| {
                kind.material = Some(name.clone());
                kind.labels.push(name.clone());
            });
        }
        for name in ["shop_materialpath", "name"] {
            let Some(found) = self.shape.attribute(name)?.filter(abc::Attribute::is_text) else { continue };
            let (texts, mut picks) = found.strings(self.first).at(name)?;
            if let [only] = picks[..] {
                picks.resize(self.faces.sizes.len(), only);
            }
            let fits = picks.len() == self.faces.sizes.len();
            let faces = picks.into_iter().enumerate().filter(|&(_, pick)| fits && !texts[pick as usize].is_empty());
            kinds.refine(faces, |kind, pick| {
                let text = texts[pick as usize].as_str().into();
                if name == "name" { kind.labels.push(text) } else { kind.material = Some(text) }
            });
        }
        for hole in self.shape.holes(self.first)? {
            kinds.of_faces.get_mut(hole as usize).map(Option::take);
        }
        Ok(kinds.distinct())
    }
}

struct Kinds {
    all: Vec<FaceKind>,
    of_faces: Vec<Option<usize>>,
}

impl Kinds {
    /// Changes the kind of some faces, each of which comes with a number that `change` is given.
    fn refine(&mut self, faces: impl Iterator<Item = (usize, u32)>, change: impl Fn(&mut FaceKind, u32)) {
        let (mut changed, known) = (HashMap::new(), self.all.len());
        for (face, value) in faces {
            // A face that is listed twice changes once.
            let Some(Some(kind)) = self.of_faces.get_mut(face).filter(|kind| **kind < Some(known)) else { continue };
            *kind = *changed.entry((*kind, value)).or_insert_with(|| {
                let mut new = self.all[*kind].clone();
                change(&mut new, value);
                self.all.push(new);
                self.all.len() - 1
            });
        }
    }

    /// Text without indices is repeated for each face, and makes a kind each time.
    fn distinct(self) -> (Vec<FaceKind>, Vec<Option<usize>>) {
        let mut firsts = HashMap::new();
        let merged: Vec<usize> =
            self.all.iter().enumerate().map(|(at, kind)| *firsts.entry(kind).or_insert(at)).collect();
        let of_faces = self.of_faces.iter().map(|kind| kind.map(|kind| merged[kind])).collect();
        (self.all, of_faces)
    }
}
