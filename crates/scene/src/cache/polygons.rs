//! Turns polygons with values at their corners, as OBJ and USD have them, into triangles and vertices.

use std::sync::Arc;

use earcut::Earcut;
use foldhash::HashMap;
use glam::{Vec2, Vec3};
use vatforge_core::Result;

use crate::{CacheBinding, ColorBinding, Geometry, Part, Ragged, VertexCache, limits};

/// A polygon with more corners than this is cut as a fan, because finding ears can take quadratic time.
const MOST_CORNERS_FOR_EARS: usize = 4096;

#[derive(Clone, Copy, Default)]
pub(super) struct Corner {
    pub point: u32,
    /// V counts from the bottom.
    pub uv: Option<[f32; 2]>,
    pub normal: Option<[f32; 3]>,
    pub color: Option<[f32; 3]>,
}

#[derive(Clone, Copy)]
pub(super) struct Face {
    pub material: Option<usize>,
    /// Corners without a normal are smoothed with the faces of the same group. None is flat.
    pub smoothing: Option<u32>,
}

/// Every corner's point is in range.
#[derive(Default)]
pub(super) struct Polygons {
    pub points: Vec<[f32; 3]>,
    pub faces: Vec<Face>,
    /// Each face's corners run counter-clockwise.
    pub corners: Ragged<Corner>,
}

/// The triangles of one material.
struct Batch {
    geometry: Geometry,
    known: HashMap<(u32, u32, [u32; 8]), u32>,
    /// Each vertex's entry among the changing colours.
    color_entries: Vec<u32>,
}

impl Polygons {
    /// A part for each material, in order of first use.
    pub fn into_parts(self, node: usize, cache: Option<Arc<dyn VertexCache>>) -> Result<Vec<Part>> {
        self.into_colored_parts(node, cache, None)
    }

    /// `colors` has an entry for each corner of each face in turn, and takes the place of the corners' own colours.
    pub fn into_colored_parts(
        self,
        node: usize,
        cache: Option<Arc<dyn VertexCache>>,
        colors: Option<ColorBinding>,
    ) -> Result<Vec<Part>> {
        let count = self.corners.iter().map(|corners| corners.len().saturating_sub(2)).sum();
        limits::check(count, limits::TRIANGLES, "triangles")?;
        let smooth = self.smooth_normals();
        let has_uvs = self.corners.items().iter().any(|corner| corner.uv.is_some());
        let has_colors = self.corners.items().iter().any(|corner| corner.color.is_some());
        let (mut batches, mut batch_of) = (Vec::new(), HashMap::default());
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        let mut entries_left = colors.as_ref().map_or(&[][..], |binding| &binding.entries);
        for (face, corners) in self.faces.iter().zip(self.corners.iter()) {
            let entries = entries_left.split_off(..corners.len()).unwrap_or_default();
            if corners.len() < 3 {
                continue;
            }
            let index = *batch_of.entry(face.material).or_insert_with(|| {
                batches.push((face.material, Batch::new(has_uvs, has_colors)));
                batches.len() - 1
            });
            let (batch, area) = (&mut batches[index].1, self.area(corners));
            vertices.clear();
            vertices.extend(corners.iter().enumerate().map(|(place, corner)| {
                let given = corner.normal.and_then(|normal| Vec3::from(normal).try_normalize());
                let smoothed = || smooth.get(&(corner.point, face.smoothing?))?.try_normalize();
                let normal = given.or_else(smoothed).unwrap_or(area.normalize_or(Vec3::Y));
                batch.vertex(
                    corner,
                    self.points[corner.point as usize],
                    normal,
                    entries.get(place).copied().unwrap_or(0),
                )
            }));
            triangulate(corners.len(), |corner| self.place(&corners[corner]), area, &mut triangles);
            let by_vertex = triangles.as_chunks().0.iter().map(|triangle| triangle.map(|corner| vertices[corner]));
            batch.geometry.triangles.extend(by_vertex);
        }
        let part = |(material, Batch { mut geometry, color_entries: entries, .. })| {
            if let Some(colors) = &colors {
                geometry.play_colors(ColorBinding { cache: colors.cache.clone(), entries });
            }
            geometry.cache = cache.clone().map(|cache| CacheBinding { cache, points: geometry.source_points.clone() });
            Part { node, skin: None, material, geometry: Arc::new(geometry) }
        };
        Ok(batches.into_iter().map(part).collect())
    }

    fn place(&self, corner: &Corner) -> Vec3 {
        self.points[corner.point as usize].into()
    }

    fn area(&self, corners: &[Corner]) -> Vec3 {
        polygon_area(corners.len(), |corner| self.place(&corners[corner]))
    }

    fn smooth_normals(&self) -> HashMap<(u32, u32), Vec3> {
        let mut sums = HashMap::default();
        for (face, corners) in self.faces.iter().zip(self.corners.iter()) {
            let Some(group) = face.smoothing else { continue };
            let area = self.area(corners);
            for corner in corners.iter().filter(|corner| corner.normal.is_none()) {
                *sums.entry((corner.point, group)).or_default() += area;
            }
        }
        sums
    }
}

/// Along a polygon's normal, and twice its area long.
pub(super) fn polygon_area(count: usize, place: impl Fn(usize) -> Vec3) -> Vec3 {
    (2..count).map(|corner| (place(corner - 1) - place(0)).cross(place(corner) - place(0))).sum()
}

/// Gives the triangles as indices of corners. A convex polygon becomes a fan.
pub(super) fn triangulate(count: usize, place: impl Fn(usize) -> Vec3, area: Vec3, triangles: &mut Vec<usize>) {
    triangles.clear();
    let at = |index: usize| place(index % count);
    let is_reflex = |index| (at(index + 1) - at(index)).cross(at(index + 2) - at(index + 1)).dot(area) < 0.0;
    if (4..=MOST_CORNERS_FOR_EARS).contains(&count)
        && (0..count).any(is_reflex)
        && let Some(normal) = area.try_normalize()
    {
        let (u, v) = normal.any_orthonormal_pair();
        let flat = |index| Vec2::new(u.dot(at(index) - at(0)), v.dot(at(index) - at(0))).as_dvec2().to_array();
        Earcut::new().earcut((0..count).map(flat), &[], triangles);
        // A corner that was skipped would leave a crack once it moves.
        if triangles.len() == 3 * (count - 2) {
            let (triples, _) = triangles.as_chunks_mut::<3>();
            let is_flipped = |&&mut [a, b, c]: &&mut [usize; 3]| (at(b) - at(a)).cross(at(c) - at(a)).dot(area) < 0.0;
            return triples.iter_mut().filter(is_flipped).for_each(|triangle| triangle.swap(1, 2));
        }
        triangles.clear();
    }
    triangles.extend((2..count).flat_map(|corner| [0, corner - 1, corner]));
}

impl Batch {
    fn new(has_uvs: bool, has_colors: bool) -> Self {
        let mut geometry = Geometry::default();
        geometry.vertices.uv_sets.resize(has_uvs.into(), Vec::new());
        geometry.vertices.color_sets.resize(has_colors.into(), Vec::new());
        Self { geometry, known: HashMap::default(), color_entries: Vec::new() }
    }

    fn vertex(&mut self, corner: &Corner, position: [f32; 3], normal: Vec3, color_entry: u32) -> u32 {
        let ([u, v], [r, g, b]) = (corner.uv.unwrap_or_default(), corner.color.unwrap_or([1.0; 3]));
        let values = [u, v, r, g, b, normal.x, normal.y, normal.z].map(|value| (value + 0.0).to_bits());
        let key = (corner.point, color_entry, values);
        *self.known.entry(key).or_insert_with(|| {
            let vertices = &mut self.geometry.vertices;
            vertices.positions.push(position);
            vertices.normals.push(normal.into());
            vertices.uv_sets.iter_mut().for_each(|set| set.push([u, 1.0 - v]));
            vertices.color_sets.iter_mut().for_each(|set| set.push([r, g, b, 1.0].map(|part| part.clamp(0.0, 1.0))));
            self.color_entries.push(color_entry);
            self.geometry.source_points.push(corner.point);
            vertices.positions.len() as u32 - 1
        })
    }
}
