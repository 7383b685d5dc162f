//! The one place that calls meshoptimizer's simplifier.

use std::collections::{BTreeMap, HashSet};

use glam::Vec3;
use meshoptimizer_rs::{
    Attributes, Limits, Positions, SimplifyOptions, SimplifySettings, VertexFlags, Workspace, optimize_vertex_cache,
    simplify_with_attributes,
};
use vatforge_core::{Error, Result};

use crate::islands::{Islands, area};
use crate::sketch::{self, Sketch};
use crate::{Triangle, Vertex};

const ATTRIBUTES: usize = sketch::WIDTH + 5;
/// A sketch gives the mean over all frames, and the worst frame is what shows.
const MOTION_WEIGHT: f32 = 1.5;
/// What a unit of change costs, as a share of the model's size.
const NORMAL_WEIGHT: f32 = 0.01;
const UV_WEIGHT: f32 = 0.05;
/// Vertices in one place are one corner unless they drift apart by this share of the model's size.
const SAME_MOTION: f32 = 1e-4;

#[derive(Debug)]
pub struct Simplifier<'a> {
    vertices: &'a [Vertex],
    triangles: &'a [Triangle],
    corners: Vec<u32>,
    islands: Islands,
    /// The positions are scaled into a unit box, as the simplifier measures them.
    positions: Vec<[f32; 3]>,
    attributes: Vec<[f32; ATTRIBUTES]>,
}

impl<'a> Simplifier<'a> {
    pub fn new(vertices: &'a [Vertex], triangles: &'a [Triangle], rest: &[Vec3], sketch: &Sketch) -> Self {
        let (low, high) = rest.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        let size = (high - low).max_element().max(1e-20);
        let mut positions: Vec<_> =
            vertices.iter().map(|vertex| ((rest[vertex.point as usize] - low) / size).to_array()).collect();
        let moves_alike = |a: u32, b: u32| {
            let [a, b] = [a, b].map(|vertex| vertices[vertex as usize]);
            a.section == b.section && sketch.drift(a.point, b.point) <= SAME_MOTION * size
        };
        let corners = find_corners(&mut positions, moves_alike);
        let attributes_of = |vertex: &Vertex| {
            let mut values = [0.0; ATTRIBUTES];
            values[..3].copy_from_slice(&(vertex.normal * NORMAL_WEIGHT).to_array());
            values[3..5].copy_from_slice(&(vertex.uv.clamp_length_max(1e4) * UV_WEIGHT).to_array());
            values[5..].copy_from_slice(&sketch.of(vertex.point).map(|metres| metres / size * MOTION_WEIGHT));
            values
        };
        let islands = Islands::new(vertices, triangles, &corners, &positions);
        Self {
            vertices,
            triangles,
            corners,
            islands,
            positions,
            attributes: vertices.iter().map(attributes_of).collect(),
        }
    }

    /// For each vertex, the first one that is in the same place on every frame.
    pub fn corners(&self) -> &[u32] {
        &self.corners
    }

    /// The vertices whose UVs a simplified triangle should wear, which are its own unless it crosses a seam.
    pub fn uv_donors(&self, triangle: Triangle) -> Triangle {
        self.islands.donors(triangle, &self.corners, &self.positions)
    }

    /// Ways to get to `target` triangles or fewer: one that keeps UV seams, and one that may slide across them. Either may
    /// stop short of the target. Every primitive and every section keeps a triangle.
    pub fn candidates(&self, target: usize) -> Result<[Vec<Triangle>; 2]> {
        let splits_material = |a: &Vertex, b: &Vertex| a.primitive != b.primitive;
        let splits_uv = |a: &Vertex, b: &Vertex| splits_material(a, b) || a.uv != b.uv;
        Ok([self.simplify(target, splits_uv)?, self.simplify(target, splits_material)?])
    }

    fn simplify(&self, target: usize, is_seam: impl Fn(&Vertex, &Vertex) -> bool) -> Result<Vec<Triangle>> {
        let mut seams = vec![VertexFlags::EMPTY; self.vertices.len()];
        for (vertex, &corner) in self.vertices.iter().zip(&self.corners) {
            if is_seam(vertex, &self.vertices[corner as usize]) {
                seams[corner as usize] = VertexFlags::PROTECT;
            }
        }
        let flags: Vec<_> = self.corners.iter().map(|&corner| seams[corner as usize]).collect();
        let settings = SimplifySettings {
            target_index_count: 3 * target.min(self.triangles.len()),
            target_error: 1.0,
            options: SimplifyOptions::PERMISSIVE | SimplifyOptions::PRUNE,
        };
        let simplified =
            Attributes::from_interleaved(self.attributes.as_flattened(), flags.len(), ATTRIBUTES, ATTRIBUTES, 0)
                .and_then(|attributes| {
                    let (indices, positions) = (self.triangles.as_flattened(), Positions::from_packed(&self.positions));
                    simplify_with_attributes(
                        indices,
                        positions,
                        attributes,
                        &[1.0; ATTRIBUTES],
                        Some(&flags),
                        settings,
                        &mut workspace(),
                    )
                })
                .map_err(refusal)?;
        let mut triangles = simplified.indices.as_chunks().0.to_vec();
        let piece = |vertex: u32| (self.primitive(vertex), self.section(vertex));
        triangles.retain(|&[a, b, c]| piece(a) == piece(b) && piece(a) == piece(c));
        // Engines pair a level's primitives with the full mesh's materials by their order.
        self.restore_emptied(&mut triangles, |vertex| self.primitive(vertex));
        self.restore_emptied(&mut triangles, |vertex| self.section(vertex));
        Ok(triangles)
    }

    fn primitive(&self, vertex: u32) -> usize {
        self.vertices[vertex as usize].primitive
    }

    fn section(&self, vertex: u32) -> usize {
        self.vertices[vertex as usize].section as usize
    }

    /// Gives each group of vertices that has no triangle left its largest one back.
    fn restore_emptied(&self, triangles: &mut Vec<Triangle>, group_of: impl Fn(u32) -> usize) {
        let area = |triangle: &Triangle| area(triangle, &self.positions);
        let kept: HashSet<usize> = triangles.iter().map(|triangle| group_of(triangle[0])).collect();
        let mut largest = BTreeMap::new();
        for triangle in self.triangles.iter().filter(|triangle| !kept.contains(&group_of(triangle[0]))) {
            let known = largest.entry(group_of(triangle[0])).or_insert(*triangle);
            if area(triangle) >= area(known) {
                *known = *triangle;
            }
        }
        triangles.extend(largest.into_values());
    }
}

/// The simplifier joins vertices whose positions are equal. So those that only touch at rest are moved a hair apart.
fn find_corners(positions: &mut [[f32; 3]], moves_alike: impl Fn(u32, u32) -> bool) -> Vec<u32> {
    /// Keeps a pile of pieces at one spot from taking quadratic time.
    const LOOK_BACK: usize = 64;
    let mut order: Vec<_> = positions.iter().map(|position| position.map(f32::to_bits)).zip(0u32..).collect();
    order.sort_unstable();
    let mut corners = vec![0; positions.len()];
    for place in order.chunk_by(|a, b| a.0 == b.0) {
        let mut firsts: Vec<u32> = Vec::new();
        for &(_, vertex) in place {
            let known = firsts.iter().rev().take(LOOK_BACK).find(|&&first| moves_alike(first, vertex)).copied();
            let corner = known.unwrap_or_else(|| {
                positions[vertex as usize][0] += firsts.len() as f32 * f32::EPSILON;
                firsts.push(vertex);
                vertex
            });
            (corners[vertex as usize], positions[vertex as usize]) = (corner, positions[corner as usize]);
        }
    }
    corners
}

/// The same triangles, in an order that lets a GPU reuse the vertices it has just shaded.
pub fn cache_order(triangles: &[Triangle], vertex_count: usize) -> Result<Vec<Triangle>> {
    let indices = optimize_vertex_cache(triangles.as_flattened(), vertex_count, &mut workspace()).map_err(refusal)?;
    Ok(indices.as_chunks().0.to_vec())
}

fn workspace() -> Workspace {
    Workspace::new(Limits { max_bytes: u32::MAX as usize, ..Limits::default() })
}

fn refusal(error: meshoptimizer_rs::Error) -> Error {
    Error::new(format!("the mesh cannot be simplified ({error})"), "split the model, or bake without --lods")
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    const RINGS: u32 = 41;

    /// A flat ribbon along X, which only its motion gives a reason to keep any inner vertex of.
    fn rings_kept(bend: impl Fn(f32) -> f32) -> Vec<u32> {
        let rest: Vec<Vec3> =
            (0..2 * RINGS).map(|index| Vec3::new((index / 2) as f32, (index % 2) as f32, 0.0)).collect();
        let vertices: Vec<_> = (0..2 * RINGS)
            .map(|point| Vertex { point, primitive: 0, section: 0, normal: Vec3::Z, uv: Vec2::ZERO })
            .collect();
        let triangles: Vec<_> =
            (0..RINGS - 1).flat_map(|ring| [[0, 2, 1], [1, 2, 3]].map(|quad| quad.map(|at| at + 2 * ring))).collect();
        let mut sketch = Sketch::new(rest.len());
        sketch.add_frame(&rest.iter().map(|at| at + Vec3::Z * bend(at.x)).collect::<Vec<_>>(), &rest);
        let [kept, _] = Simplifier::new(&vertices, &triangles, &rest, &sketch).candidates(4).unwrap();
        let rings: std::collections::BTreeSet<u32> = kept.as_flattened().iter().map(|vertex| vertex / 2).collect();
        rings.into_iter().collect()
    }

    #[test]
    fn the_edge_that_bends_is_the_one_that_stays() {
        assert_eq!(rings_kept(|x| (x - 13.0).max(0.0)), [0, 13, 40]);
        assert_eq!(rings_kept(|x| (x - 29.0).max(0.0)), [0, 29, 40]);
    }

    #[test]
    fn vertices_that_touch_but_move_apart_are_separate_corners() {
        let mut positions = [[0.5; 3], [0.25; 3], [0.5; 3], [0.5; 3], [0.5; 3]];
        assert_eq!(find_corners(&mut positions, |a, b| (a > 2) == (b > 2)), [0, 1, 0, 3, 3]);
        assert!(positions[0] == positions[2] && positions[3] == positions[4] && positions[0] != positions[3]);
    }
}
