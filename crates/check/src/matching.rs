//! Pairs the mesh's vertices with the source's points, and compares their triangles: the rule `topology`.
//!
//! A texel's number is its point's in a bake of this very source. That is only a hint, since the source may have been
//! exported again and the mesh rewritten, so where it is in doubt a vertex takes the point that is and moves most like it.

use std::collections::HashSet;

use glam::Vec3;
use vatforge_bake::parts_by_material;
use vatforge_core::{Finding, KdTree, Result, Rule, squared_distance};
use vatforge_deform::{MeshPart, Model, Span};
use vatforge_package::StaticMesh;
use vatforge_package::manifest::{Box3, Mode};
use vatforge_package::play::{Player, UniqueVertex, UniqueVertices};

use crate::poses::Poses;
use crate::reference::Reference;
use crate::twins::{self, Twins};

/// Moments at which motion is compared.
const SAMPLES: usize = 6;
/// The rest position, normal and tangent, then a position and a normal for each sample.
const KEY: usize = 9 + 6 * SAMPLES;
/// Rest positions are exact, where motion was rounded.
const REST_WEIGHT: f32 = 100.0;
/// Of the mesh's size: enough to tell the sides of a hard edge apart.
const DIRECTION_WEIGHT: f32 = 0.01;

type Key = [f32; KEY];

pub(crate) struct Matched<'a> {
    pub reference: &'a Reference<'a>,
    /// The point of each unique vertex.
    pub points: Vec<u32>,
    /// Each vertex has the point of its own number.
    pub is_in_order: bool,
    /// Each vertex is known to have its own point, and not just a twin of it.
    pub is_certain: bool,
}

impl<'a> Matched<'a> {
    pub fn new(reference: &'a Reference<'a>, player: &Player<'_>) -> Result<Self> {
        let model = &reference.plan.model;
        let rest = reference.rest();
        let vertices = &player.vertices;
        let texels_are_points = player.manifest.mode == Mode::Soft && player.manifest.still_points.is_empty();
        let hints = vertices
            .list
            .iter()
            .map(|vertex| Some(vertex.texel).filter(|&texel| (texel as usize) < model.point_count()));
        let hints: Vec<Option<u32>> =
            if texels_are_points { hints.collect() } else { by_vertex_order(model, vertices) };
        let is_confirmed = |(vertex, hint): (&UniqueVertex, &Option<u32>)| {
            hint.is_some_and(|point| {
                let agrees = |normal: Vec3| vertex.normal == Vec3::ZERO || vertex.normal.distance(normal) < 1e-3;
                vertex.position == rest.position(point as usize) && rest.normal(point as usize).is_none_or(agrees)
            })
        };
        let is_certain = !reference.is_stale && vertices.list.iter().zip(&hints).all(is_confirmed);
        let points: Vec<u32> = if is_certain {
            hints.into_iter().flatten().collect()
        } else {
            let [ours, theirs] = keys(reference, player)?;
            let tree = KdTree::new(&theirs);
            let twins = Twins::new(reference);
            let miss = |vertex: usize, point: u32| squared_distance(&ours[vertex][3..], &theirs[point as usize][3..]);
            let choose = |(vertex, hint): (usize, Option<u32>)| {
                let nearest = tree.nearest(&ours[vertex]);
                let nearest = twins.prefer_exact(vertices.list[vertex].position, nearest, |point| miss(vertex, point));
                // Where a texel is not a point, a hint is only the order of the vertices, which LODs change.
                let is_there =
                    |hint: u32| texels_are_points || rest.position(hint as usize) == rest.position(nearest as usize);
                hint.filter(|&hint| is_there(hint) && miss(vertex, hint) <= miss(vertex, nearest)).unwrap_or(nearest)
            };
            let mut points: Vec<u32> = hints.into_iter().enumerate().map(choose).collect();
            twins::tell_apart(reference, player, &twins, miss, &mut points)?;
            points
        };
        // Where a texel is not a point, twin points may be one unique vertex.
        let is_certain = is_certain && texels_are_points;
        Ok(Self { reference, is_in_order: points.iter().copied().eq(0..points.len() as u32), points, is_certain })
    }

    pub fn topology(&self, mesh: &StaticMesh, vertices: &UniqueVertices) -> Option<Finding> {
        let model = &self.reference.plan.model;
        // Points that were paired by likeness may have been taken for their twins, so they are known by place alone.
        let twins = (!self.is_certain).then(|| Twins::new(self.reference));
        let name = |point: u32| twins.as_ref().map_or(point, |twins| twins.of(point)[0]);
        // Optimisers delete a triangle that has one corner twice.
        let named = |points: [u32; 3]| {
            let [a, b, c] = points.map(name);
            (a != b && b != c && a != c).then(|| [a, b, c].min([b, c, a]).min([c, a, b]))
        };
        let mut ours = Vec::new();
        let mut of_vertex = vertices.of_vertex.as_slice();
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

/// Gives each unique vertex's point, provided that the mesh's vertices are in the order in which a bake wrote them.
fn by_vertex_order(model: &Model<'_>, vertices: &UniqueVertices) -> Vec<Option<u32>> {
    let mut hints = vec![None; vertices.list.len()];
    let written = parts_by_material(model).into_iter().flat_map(|(_, parts)| parts).flat_map(|part| &part.vertices);
    for (unique, vertex) in vertices.of_vertex.iter().zip(written) {
        unique.iter().for_each(|&unique| hints[unique as usize] = Some(vertex.point));
    }
    hints
}

/// Gives the keys of the unique vertices, and of the source's points.
fn keys(reference: &Reference<'_>, player: &Player<'_>) -> Result<[Vec<Key>; 2]> {
    let model = &reference.plan.model;
    let count = model.point_count();
    let Player { manifest, vertices, .. } = player;
    let rest = reference.rest();
    let size = (0..count).map(|point| rest.position(point).distance(rest.position(0))).fold(1e-9, f32::max);
    let has = |direction: fn(&UniqueVertex) -> Vec3| vertices.list.iter().any(|vertex| direction(vertex) != Vec3::ZERO);
    let weigh = |has: bool| if has { DIRECTION_WEIGHT * size } else { 0.0 };
    let weights = [REST_WEIGHT, weigh(has(|vertex| vertex.normal)), weigh(has(|vertex| vertex.tangent))];
    let key = |vectors: [Vec3; 3]| {
        let mut key = [0.0; KEY];
        (0..3).for_each(|place| put(&mut key, place, vectors[place] * weights[place]));
        key
    };
    let mut ours: Vec<Key> =
        vertices.list.iter().map(|vertex| key([vertex.position, vertex.normal, vertex.tangent])).collect();
    // Another tool's mesh may be the first frame instead of the rest pose.
    let own_box = Box3::around(vertices.list.iter().map(|vertex| vertex.position));
    let gap = |shape: &Span<'_>| {
        let Box3 { min, max } = Box3::around((0..count).map(|point| shape.position(point)));
        squared_distance(&min, &own_box.min) + squared_distance(&max, &own_box.max)
    };
    let mut at_start = Poses::new(reference, player);
    let first = at_start.on_frame(0)?.map(|[_, theirs]| theirs);
    let shape = first.filter(|first| 100.0 * gap(first) < gap(&rest)).unwrap_or(rest);
    let of_point = |point| {
        [shape.position(point), shape.normal(point).unwrap_or_default(), shape.tangent(point).unwrap_or_default()]
    };
    let mut theirs: Vec<Key> = (0..count).map(|point| key(of_point(point))).collect();

    let mut poses = Poses::new(reference, player);
    for sample in 0..SAMPLES {
        let frame = (u64::from(manifest.frame_count) * (2 * sample as u64 + 1) / (2 * SAMPLES as u64)) as u32;
        let Some(spans) = poses.on_frame(frame)? else { continue };
        // Twins whose faces are flat at rest differ only in how their normals turn.
        let normal_weight = weigh(spans.iter().all(|span| span.normals.is_some()));
        for (keys, span) in [&mut ours, &mut theirs].into_iter().zip(spans) {
            for (index, key) in keys.iter_mut().enumerate() {
                put(key, 3 + 2 * sample, span.position(index));
                put(key, 4 + 2 * sample, span.normal(index).unwrap_or_default().normalize_or_zero() * normal_weight);
            }
        }
    }
    Ok([ours, theirs])
}

fn put(key: &mut Key, place: usize, vector: Vec3) {
    let vector = if vector.is_finite() { vector } else { Vec3::ZERO };
    vector.write_to_slice(&mut key[3 * place..]);
}
