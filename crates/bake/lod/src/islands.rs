//! Keeps each simplified triangle within one UV island.
//!
//! A triangle that has slid across a seam would otherwise show whatever lies between two islands of the atlas.

use std::collections::HashMap;

use glam::Vec3;
use vatforge_core::UnionFind;

use crate::{Triangle, Vertex};

#[derive(Debug)]
pub(crate) struct Islands {
    of_vertex: Vec<u32>,
    areas: Vec<f32>,
    /// A vertex for each corner and island that has one.
    twins: HashMap<(u32, u32), u32>,
}

impl Islands {
    pub fn new(vertices: &[Vertex], triangles: &[Triangle], corners: &[u32], positions: &[[f32; 3]]) -> Self {
        let mut joined = UnionFind::new(vertices.len());
        let mut alike = HashMap::new();
        let across_hard_edges = (0..).zip(vertices).map(|(index, vertex)| {
            let key = (corners[index as usize], vertex.primitive, vertex.uv.to_array().map(f32::to_bits));
            [index, *alike.entry(key).or_insert(index)]
        });
        for [a, b] in across_hard_edges.chain(triangles.iter().flat_map(|&[a, b, c]| [[a, b], [a, c]])) {
            joined.join(a, b);
        }
        let of_vertex: Vec<u32> = (0..vertices.len() as u32).map(|vertex| joined.leader(vertex)).collect();
        let mut areas = vec![0.0; vertices.len()];
        for triangle in triangles {
            areas[of_vertex[triangle[0] as usize] as usize] += area(triangle, positions);
        }
        let twins = corners.iter().copied().zip(of_vertex.iter().copied()).zip(0..).collect();
        Self { of_vertex, areas, twins }
    }

    /// For each vertex, the one whose UVs it should wear. The island that reaches most corners wins, then the larger.
    pub fn donors(&self, triangle: Triangle, corners: &[u32], positions: &[[f32; 3]]) -> Triangle {
        let within = |island: u32| {
            triangle.map(|vertex| match self.of_vertex[vertex as usize] == island {
                true => Some(vertex),
                false => self.twins.get(&(corners[vertex as usize], island)).copied(),
            })
        };
        let rank = |&island: &u32| (within(island).iter().flatten().count(), self.areas[island as usize].to_bits());
        let islands = triangle.map(|vertex| self.of_vertex[vertex as usize]);
        let found = within(islands.into_iter().max_by_key(rank).unwrap_or_default());
        let place = |vertex: u32| Vec3::from(positions[vertex as usize]);
        triangle.map(|vertex| {
            let own = found.into_iter().flatten().find(|&donor| donor == vertex);
            let nearest =
                found.into_iter().flatten().min_by_key(|&donor| place(donor).distance(place(vertex)).to_bits());
            own.or(nearest).unwrap_or(vertex)
        })
    }
}

pub(crate) fn area(triangle: &Triangle, positions: &[[f32; 3]]) -> f32 {
    let [a, b, c] = triangle.map(|vertex| Vec3::from(positions[vertex as usize]));
    (b - a).cross(c - a).length() / 2.0
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    #[test]
    fn a_triangle_across_a_seam_takes_all_its_uvs_from_one_side() {
        // Two triangles on the edge from (0, 0) to (0, 1), each an island. The right one is larger.
        let positions = [[0., 0., 0.], [0., 1., 0.], [-1., 0., 0.], [0., 0., 0.], [0., 1., 0.], [2., 0., 0.]];
        let vertices: Vec<_> = (0..6)
            .map(|point| Vertex { point, primitive: 0, section: 0, normal: Vec3::Z, uv: Vec2::splat(point as f32) })
            .collect();
        let corners = [0, 1, 2, 0, 1, 5];
        let islands = Islands::new(&vertices, &[[0, 1, 2], [3, 5, 4]], &corners, &positions);
        let donors = |triangle| islands.donors(triangle, &corners, &positions);
        assert_eq!(donors([0, 1, 2]), [0, 1, 2]);
        assert_eq!(donors([3, 4, 2]), [0, 1, 2]);
        assert_eq!(donors([2, 5, 1]), [4, 5, 4]);
    }
}
