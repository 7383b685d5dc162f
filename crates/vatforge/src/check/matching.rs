//! Pairs the mesh's vertices with the source's points, and compares their triangles: the rule `topology`.
//!
//! A texel's number is its point's in a bake of this very source. That is only a hint, since the source may have been
//! exported again and the mesh rewritten, so where it is in doubt a vertex takes the point that is and moves most like it.

use std::collections::{HashMap, HashSet};

use glam::Vec3;
use vatforge_core::{KdTree, Rule, squared_distance};
use vatforge_deform::{Deformer, Detail, MeshPart, Model, Span};
use vatforge_package::{Package, StaticMesh};

use super::player::{Player, Posed};
use super::probes::Probes;
use super::reference::Reference;
use super::texels::{Channels, Layer};
use crate::mesh::parts_by_material;
use crate::{Finding, Result};

/// Moments at which motion is compared.
const SAMPLES: usize = 6;
/// The rest position, normal and tangent, then a position for each sample.
const KEY: usize = 9 + 3 * SAMPLES;
/// Rest positions are exact, where motion was rounded.
const REST_WEIGHT: f32 = 100.0;
/// Of the mesh's size: enough to tell the sides of a hard edge apart.
const DIRECTION_WEIGHT: f32 = 0.01;

type Key = [f32; KEY];

pub(super) struct Matched<'a> {
    pub reference: &'a Reference<'a>,
    /// For each probe.
    pub points: Vec<u32>,
    /// Each probe has the point of its own number.
    pub is_in_order: bool,
    is_certain: bool,
}

impl<'a> Matched<'a> {
    pub fn new(reference: &'a Reference<'a>, package: &Package, probes: &Probes, player: &dyn Player) -> Result<Self> {
        let model = &reference.plan.model;
        let (rest, is_soft) = (reference.rest(), package.manifest.bones.is_none());
        let hints =
            probes.list.iter().map(|probe| Some(probe.texel).filter(|&texel| (texel as usize) < model.point_count()));
        let hints: Vec<Option<u32>> = if is_soft { hints.collect() } else { by_vertex_order(model, probes) };
        let is_confirmed = |(probe, hint): (&super::probes::Probe, &Option<u32>)| {
            hint.is_some_and(|point| {
                let agrees = |normal: Vec3| probe.normal == Vec3::ZERO || probe.normal.distance(normal) < 1e-3;
                probe.position == rest.position(point as usize) && rest.normal(point as usize).is_none_or(agrees)
            })
        };
        let is_certain = !reference.is_stale && probes.list.iter().zip(&hints).all(is_confirmed);
        let points: Vec<u32> = if is_certain {
            hints.into_iter().flatten().collect()
        } else {
            let [ours, theirs] = keys(reference, package, probes, player)?;
            let tree = KdTree::new(&theirs);
            let choose = |(key, hint): (&Key, Option<u32>)| {
                let nearest = tree.nearest(key);
                let miss = |point: u32| squared_distance(&key[3..], &theirs[point as usize][3..]);
                // In bone mode a hint is only the order of the vertices, which LODs change.
                let is_there = |hint: u32| is_soft || rest.position(hint as usize) == rest.position(nearest as usize);
                hint.filter(|&hint| is_there(hint) && miss(hint) <= miss(nearest)).unwrap_or(nearest)
            };
            ours.iter().zip(hints).map(choose).collect()
        };
        // In bone mode, twin points may be one probe.
        let is_certain = is_certain && is_soft;
        Ok(Self { reference, is_in_order: points.iter().copied().eq(0..points.len() as u32), points, is_certain })
    }

    pub fn topology(&self, mesh: &StaticMesh, probes: &Probes) -> Option<Finding> {
        let model = &self.reference.plan.model;
        let rest = self.reference.rest();
        // Points that were paired by likeness may have been taken for their twins, so they are known by place alone.
        let mut places = HashMap::new();
        let name = |point: u32| match self.is_certain {
            true => point,
            false => *places.entry((rest.position(point as usize) + 0.0).to_array().map(f32::to_bits)).or_insert(point),
        };
        let names: Vec<u32> = (0..model.point_count() as u32).map(name).collect();
        // Optimisers delete a triangle that has one corner twice.
        let named = |points: [u32; 3]| {
            let [a, b, c] = points.map(|point| names[point as usize]);
            (a != b && b != c && a != c).then(|| [a, b, c].min([b, c, a]).min([c, a, b]))
        };
        let mut ours = Vec::new();
        let mut of_vertex = probes.of_vertex.as_slice();
        for primitive in &mesh.primitives {
            let own = of_vertex.split_off(..primitive.vertices.positions.len())?;
            for triangle in &primitive.triangles {
                let [a, b, c] = triangle.map(|vertex| Some(self.points[own[vertex as usize]? as usize]));
                ours.extend(named([a?, b?, c?]));
            }
        }
        let mut theirs: Vec<_> = model.parts.iter().flat_map(MeshPart::triangle_points).filter_map(named).collect();
        ours.sort_unstable();
        theirs.sort_unstable();
        if ours == theirs {
            return None;
        }
        let [ours, theirs] = [ours, theirs].map(HashSet::<[u32; 3]>::from_iter);
        let (missing, foreign) = (theirs.difference(&ours).count(), ours.difference(&theirs).count());
        let message =
            format!("the mesh lacks {missing} of the source's triangles, and has {foreign} that the source does not");
        let fix = "bake the package again, and edit the source instead of the baked mesh";
        (missing + foreign > 0).then(|| Finding::new(Rule::Topology, missing.max(foreign), message, fix))
    }
}

/// Each probe's point if the vertices are as a bake wrote them. In bone mode a texel names influences, not a point.
fn by_vertex_order(model: &Model<'_>, probes: &Probes) -> Vec<Option<u32>> {
    let mut hints = vec![None; probes.list.len()];
    let vertices = parts_by_material(model).into_iter().flat_map(|(_, parts)| parts).flat_map(|part| &part.vertices);
    for (probe, vertex) in probes.of_vertex.iter().zip(vertices) {
        probe.iter().for_each(|&probe| hints[probe as usize] = Some(vertex.point));
    }
    hints
}

/// For the probes, and for the source's points.
fn keys(reference: &Reference<'_>, package: &Package, probes: &Probes, player: &dyn Player) -> Result<[Vec<Key>; 2]> {
    let (model, count) = (&reference.plan.model, reference.plan.model.point_count());
    let rest = reference.rest();
    let size = (0..count).map(|point| rest.position(point).distance(rest.position(0))).fold(1e-9, f32::max);
    let has =
        |direction: fn(&super::probes::Probe) -> Vec3| probes.list.iter().any(|probe| direction(probe) != Vec3::ZERO);
    let weigh = |has: bool| if has { DIRECTION_WEIGHT * size } else { 0.0 };
    let weights = [REST_WEIGHT, weigh(has(|probe| probe.normal)), weigh(has(|probe| probe.tangent))];
    let key = |vectors: [Vec3; 3]| {
        let mut key = [0.0; KEY];
        (0..3).for_each(|place| put(&mut key, place, vectors[place] * weights[place]));
        key
    };
    let of_point =
        |point| [rest.position(point), rest.normal(point).unwrap_or_default(), rest.tangent(point).unwrap_or_default()];
    let mut ours: Vec<Key> =
        probes.list.iter().map(|probe| key([probe.position, probe.normal, probe.tangent])).collect();
    let mut theirs: Vec<Key> = (0..count).map(|point| key(of_point(point))).collect();

    let [Some(layer), ..] = Layer::of(package) else { return Ok([ours, theirs]) };
    let (mut stream, mut frames) = (layer.open(package), Vec::<Channels>::new());
    let (mut deformer, mut posed) = (Deformer::new(model, Detail::Positions), Posed::default());
    for sample in 0..SAMPLES {
        let manifest = &package.manifest;
        let frame = (u64::from(manifest.frame_count) * (2 * sample as u64 + 1) / (2 * SAMPLES as u64)) as u32;
        let mut clips = manifest.clips.iter().zip(&reference.clips);
        let holder = clips.find(|(clip, _)| (clip.first_frame..clip.first_frame + clip.frame_count).contains(&frame));
        if let Some((clip, Some(planned))) = holder
            && stream.read(frame..frame + 1, &mut frames) == 1
        {
            player.on_frame(clip, [frames.first(), None, None], &mut posed);
            deformer.set_pose(&planned.pose(model.scene, clip.frame_time(frame - clip.first_frame)))?;
            let add = |keys: &mut [Key], span: Span<'_>| {
                keys.iter_mut().enumerate().for_each(|(index, key)| put(key, 3 + sample, span.position(index)));
            };
            add(&mut ours, posed.span(0..probes.list.len()));
            add(&mut theirs, deformer.span(0..count));
        }
    }
    Ok([ours, theirs])
}

fn put(key: &mut Key, place: usize, vector: Vec3) {
    let vector = if vector.is_finite() { vector } else { Vec3::ZERO };
    vector.write_to_slice(&mut key[3 * place..]);
}
