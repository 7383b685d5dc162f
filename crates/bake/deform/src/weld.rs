//! Shares a point between the corners that move alike and are shaded alike.

use std::sync::Arc;

use glam::{Vec3, Vec4};
use vatforge_scene::PointAttributes;

use crate::chains::Chains;
use crate::colors::ColorCaches;
use crate::control_point::CachePoint;
use crate::fans::{Fans, directions_agree};
use crate::shading::{Directions, MovingPart, usable_tangent};

/// Its directions are in the space of the unposed mesh.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Point {
    pub control_point: u32,
    pub fan: Option<u32>,
    pub normal: Vec3,
    pub tangent: Vec3,
    /// Where its colour comes from, if that changes.
    pub color: Option<CachePoint>,
    /// Where the attributes that it carries to the material come from.
    pub attributes: Option<CachePoint>,
}

/// One of the scene's parts as the static mesh has it.
#[derive(Debug, Clone)]
pub struct MeshPart {
    /// An index into the scene's parts.
    pub part: usize,
    /// Vertices keep the source's order. An unused one is left out, and one that hard edges split appears several times.
    pub vertices: Vec<MeshVertex>,
    pub triangles: Vec<[u32; 3]>,
}

#[derive(Debug, Clone, Copy)]
pub struct MeshVertex {
    /// The vertex of the part's geometry that has its UVs and colours.
    pub source: u32,
    pub point: u32,
    /// The normal is that of the static mesh's pose.
    pub normal: Vec3,
    /// The tangent is that of the static mesh's pose, with its handedness. It means nothing unless tangents are baked.
    pub tangent: Vec4,
}

impl MeshPart {
    pub fn triangle_points(&self) -> impl Iterator<Item = [u32; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|vertex| self.vertices[vertex as usize].point))
    }
}

#[derive(Debug)]
pub(crate) struct Welder {
    pub points: Vec<Point>,
    pub color_caches: ColorCaches,
    pub attributes: Vec<Arc<PointAttributes>>,
    by_motion: Chains,
}

impl Welder {
    pub fn new(control_points: usize) -> Self {
        Self {
            points: Vec::new(),
            color_caches: ColorCaches::default(),
            attributes: Vec::new(),
            by_motion: Chains::new(control_points),
        }
    }

    /// The vertices' directions are left for the model to fill in, once it can pose its points.
    pub fn add_part(
        &mut self,
        part: &MovingPart<'_>,
        fans: &Fans,
        normals: &Directions<Vec3>,
        tangents: Option<&Directions<Vec4>>,
    ) -> MeshPart {
        let splits_vertices = normals.by_corner || tangents.is_some_and(|tangents| tangents.by_corner);
        let (mut by_source, mut vertices) = (Chains::new(part.control_points.len()), Vec::<MeshVertex>::new());
        let mut triangles = part.part.geometry.triangles.clone();
        let colors = part.part.geometry.colors.as_ref().map(|own| (self.color_caches.add(&own.cache), &own.entries));
        let attributes =
            part.part.geometry.attributes.as_ref().map(|own| (self.add_attributes(&own.values), &own.entries));
        for (corner, index) in triangles.as_flattened_mut().iter_mut().enumerate() {
            let source = *index;
            if !splits_vertices && let Some(known) = by_source.find(source, |_| true) {
                *index = known;
                continue;
            }
            let (normal, tangent) = (normals.get(corner, source), tangents.map(|all| all.get(corner, source)));
            let point = self.add_point(Point {
                control_point: part.control_points[source as usize],
                fan: part.fan(fans, corner),
                normal,
                tangent: tangent.map_or(Vec3::ZERO, |tangent| usable_tangent(normal, tangent.truncate())),
                color: colors.map(|(cache, entries)| CachePoint { cache, point: entries[source as usize] }),
                attributes: attributes.map(|(cache, entries)| CachePoint { cache, point: entries[source as usize] }),
            });
            let tangent = if tangent.is_some_and(|tangent| tangent.w < 0.0) { Vec4::NEG_W } else { Vec4::W };
            let known =
                by_source.find(source, |known| vertices[known].point == point && vertices[known].tangent == tangent);
            *index = known.unwrap_or_else(|| {
                vertices.push(MeshVertex { source, point, normal, tangent });
                by_source.push(source)
            });
        }
        let places = sort_and_renumber(&mut vertices, |a, b| a.source.cmp(&b.source));
        triangles.as_flattened_mut().iter_mut().for_each(|index| *index = places[*index as usize]);
        MeshPart { part: part.index, vertices, triangles }
    }

    /// The parts of one mesh follow one another, and share its values.
    fn add_attributes(&mut self, values: &Arc<PointAttributes>) -> u32 {
        if !self.attributes.last().is_some_and(|last| Arc::ptr_eq(last, values)) {
            self.attributes.push(values.clone());
        }
        self.attributes.len() as u32 - 1
    }

    fn add_point(&mut self, point: Point) -> u32 {
        let is_alike = |known: &Point| {
            known.fan == point.fan
                && known.color == point.color
                && known.attributes == point.attributes
                && directions_agree(known.normal, point.normal)
                && directions_agree(known.tangent, point.tangent)
        };
        self.by_motion.find(point.control_point, |known| is_alike(&self.points[known])).unwrap_or_else(|| {
            self.points.push(point);
            self.by_motion.push(point.control_point)
        })
    }
}

/// Sorts stably, and gives the new place of each old one.
pub(crate) fn sort_and_renumber<T: Copy>(items: &mut Vec<T>, order: impl Fn(&T, &T) -> std::cmp::Ordering) -> Vec<u32> {
    let mut old_places: Vec<u32> = (0..items.len() as u32).collect();
    old_places.sort_by(|&a, &b| order(&items[a as usize], &items[b as usize]));
    *items = old_places.iter().map(|&old| items[old as usize]).collect();
    let mut places = vec![0; items.len()];
    (0..).zip(old_places).for_each(|(new, old)| places[old as usize] = new);
    places
}
