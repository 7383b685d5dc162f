//! UsdSkel's blend shapes, as morph targets. A shape with in-betweens has a target for each, and one for itself.

use vatforge_core::{Context, Error, Result, excerpt};

use super::clock::{Span, merged};
use super::prim::Prim;
use super::tree::Tree;
use crate::{Geometry, MorphDelta, Property, Ragged, limits};

#[derive(Default)]
pub(super) struct BlendShapes {
    shapes: Vec<Shape>,
    /// Every shape's targets in turn.
    targets: Vec<Target>,
}

struct Shape {
    /// What the animation calls it.
    name: String,
    /// Rising weights, each with the target that is reached there. At a weight of zero there is none.
    stops: Vec<(f32, Option<usize>)>,
}

struct Target {
    name: String,
    /// In these, `vertex` is a point of the mesh.
    deltas: Vec<MorphDelta>,
}

impl BlendShapes {
    pub fn read(mesh: &Prim, points: usize) -> Result<Self> {
        let names: Vec<String> = mesh.constant("skel:blendShapes")?.unwrap_or_default();
        let paths = mesh.targets("skel:blendShapeTargets")?.unwrap_or_default();
        if names.len() != paths.len() {
            let (names, paths) = (names.len(), paths.len());
            return Err(Error::malformed(format!(
                "it has {names} skel:blendShapes and {paths} skel:blendShapeTargets"
            )));
        }
        let (mut all, mut deltas) = (Self::default(), 0);
        for (name, path) in names.into_iter().zip(paths) {
            let missing = || Error::malformed(format!("its blend shape {} is missing", excerpt(path.as_str())));
            let (prim, first) = (mesh.find(&path)?.ok_or_else(missing)?, all.targets.len());
            all.add(name, &prim, points).at(prim.place())?;
            deltas += all.targets[first..].iter().map(|target| target.deltas.len()).sum::<usize>();
            limits::check(deltas, limits::DEFORMER_ENTRIES, "morph deltas")?;
        }
        Ok(all)
    }

    fn add(&mut self, name: String, prim: &Prim, points: usize) -> Result<()> {
        let moved = prim.constant::<Vec<u32>>("pointIndices")?.filter(|moved| !moved.is_empty());
        let moved = moved.unwrap_or_else(|| (0..points as u32).collect());
        if let Some(far) = moved.iter().find(|&&point| point as usize >= points) {
            return Err(Error::malformed(format!("it moves point {}, but there are {points}", far.cast_signed())));
        }
        let mut stops = vec![(0.0, None), (1.0, Some(self.targets.len()))];
        self.targets.push(Target { name: name.clone(), deltas: deltas(prim, "offsets", "normalOffsets", &moved)? });
        for attribute in prim.property_names()? {
            let Some(between) = attribute.strip_prefix("inbetweens:").filter(|rest| !rest.contains(':')) else {
                continue;
            };
            let weight = prim.metadata::<f64>(&attribute, "weight")?.map(|weight| weight as f32);
            let is_new = |weight: &f32| weight.is_finite() && stops.iter().all(|stop| (stop.0 - weight).abs() > 1e-6);
            let Some(weight) = weight.filter(is_new) else { continue };
            stops.push((weight, Some(self.targets.len())));
            let deltas = deltas(prim, &attribute, &format!("{attribute}:normalOffsets"), &moved)?;
            self.targets.push(Target { name: format!("{name}:{between}"), deltas });
        }
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.shapes.push(Shape { name, stops });
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.shapes.is_empty()
    }

    pub fn apply(&self, geometry: &mut Geometry, points: usize) {
        let vertices = Ragged::grouped(points, geometry.source_points.iter().copied().zip(0..).collect());
        for target in &self.targets {
            let copies = |&delta: &MorphDelta| {
                vertices[delta.vertex as usize].iter().map(move |&vertex| MorphDelta { vertex, ..delta })
            };
            let mut deltas: Vec<MorphDelta> = target.deltas.iter().flat_map(copies).collect();
            deltas.sort_by_key(|delta| delta.vertex);
            geometry.morphs.push(deltas);
        }
    }

    /// Gives a mesh's node its weights, and their track if an animation has any of them.
    pub fn play(&self, animation: Option<&Prim>, node: usize, tree: &mut Tree) -> Result<()> {
        tree.nodes[node].morph_weights = vec![0.0; self.targets.len()];
        tree.nodes[node].morph_names = self.targets.iter().map(|target| target.name.clone()).collect();
        let Some(animation) = animation else { return Ok(()) };
        let names: Vec<String> = animation.constant("blendShapes")?.unwrap_or_default();
        let places: Vec<_> = self.shapes.iter().map(|shape| names.iter().position(|it| *it == shape.name)).collect();
        if places.iter().all(Option::is_none) {
            return Ok(());
        }
        let attribute = animation.attribute("blendShapeWeights")?;
        let weights_at = |time: f64| {
            let all = attribute.at::<Vec<f32>>(time)?.unwrap_or_default();
            if !all.is_empty() && all.len() != names.len() {
                let cause = format!("it has {} blendShapes, and {} weights at frame {time}", names.len(), all.len());
                return Err(Error::malformed(cause).at(animation.place()));
            }
            limits::check_magnitude(all.iter().map(|&weight| weight.into()), "a blend shape's weight")?;
            Ok(places.iter().map(|place| place.and_then(|place| all.get(place).copied()).unwrap_or(0.0)).collect())
        };
        let sampled = if attribute.times.is_empty() { &[0.0] } else { tree.clock.needed(&attribute.times) };
        let times = self.with_corners(sampled, &weights_at)?;
        tree.check_room(times.len().saturating_mul(self.targets.len()))?;
        let mut track = Vec::new();
        for &time in &times {
            track.extend(self.target_weights(&weights_at(time)?));
        }
        if times.len() == 1 {
            tree.nodes[node].morph_weights = track.iter().map(|&weight| weight.into()).collect();
        }
        tree.cover(node, Span::of(&times));
        tree.add_track(node, Property::Weights, tree.clock.track_times(&times), track)
    }

    /// Adds the moments at which a shape passes one of its stops, since its targets' weights turn a corner there.
    fn with_corners(&self, sampled: &[f64], weights_at: &dyn Fn(f64) -> Result<Vec<f32>>) -> Result<Vec<f64>> {
        let mut times = sampled.to_vec();
        for pair in sampled.windows(2).filter(|_| self.targets.len() > self.shapes.len()) {
            for ((shape, from), to) in self.shapes.iter().zip(weights_at(pair[0])?).zip(weights_at(pair[1])?) {
                let inner = &shape.stops[1..shape.stops.len() - 1];
                let shares = inner.iter().map(|stop| f64::from((stop.0 - from) / (to - from)));
                let passed = shares.filter(|share| (1e-4..1.0 - 1e-4).contains(share));
                times.extend(passed.map(|share| pair[0] + share * (pair[1] - pair[0])));
            }
            limits::check(times.len(), limits::CACHE_FRAMES, "time samples")?;
        }
        Ok(merged(times))
    }

    /// A weight is shared between the stops on either side of it. Beyond the ends, the last two go on.
    fn target_weights(&self, weights: &[f32]) -> Vec<f32> {
        let mut shares = vec![0.0; self.targets.len()];
        for (Shape { stops, .. }, &weight) in self.shapes.iter().zip(weights) {
            let next = stops.partition_point(|stop| stop.0 <= weight).clamp(1, stops.len() - 1);
            let (low, high) = (stops[next - 1], stops[next]);
            let share = (weight - low.0) / (high.0 - low.0);
            for (target, share) in [(low.1, 1.0 - share), (high.1, share)] {
                target.into_iter().for_each(|target| shares[target] = share);
            }
        }
        shares
    }
}

fn deltas(prim: &Prim, offsets: &str, normal_offsets: &str, moved: &[u32]) -> Result<Vec<MorphDelta>> {
    let positions: Vec<[f32; 3]> = prim.constant(offsets)?.unwrap_or_default();
    if !positions.is_empty() && positions.len() != moved.len() {
        let cause = format!("it moves {} points, and has {} {}", moved.len(), positions.len(), excerpt(offsets));
        return Err(Error::malformed(cause));
    }
    let normals = prim.constant::<Vec<[f32; 3]>>(normal_offsets)?.filter(|normals| normals.len() == moved.len());
    let delta = |(index, (&vertex, position)): (usize, (&u32, [f32; 3]))| {
        let normal = normals.as_ref().map_or([0.0; 3], |normals| normals[index]);
        (position != [0.0; 3] || normal != [0.0; 3]).then_some(MorphDelta {
            vertex,
            position,
            normal,
            tangent: [0.0; 3],
        })
    };
    Ok(moved.iter().zip(positions).enumerate().filter_map(delta).collect())
}
