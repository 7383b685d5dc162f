//! The static mesh as one list of vertices, so that its materials compete for triangles, and the way back.

use std::collections::HashMap;

use glam::Vec2;
use serde_json::Map;
use vatforge_core::Result;
use vatforge_deform::Model;
use vatforge_gltf::{Appearance, Vertices};
use vatforge_lod::{Simplifier, Triangle, Vertex, cache_order};
use vatforge_package::{Primitive, StaticMesh};

use crate::mesh::parts_by_material;

/// A vertex, and the one whose UVs it wears.
type Corner = [u32; 2];

pub(super) struct Joined {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<Triangle>,
    /// Each primitive's first vertex.
    firsts: Vec<u32>,
    index_set: usize,
}

impl Joined {
    pub fn new(model: &Model<'_>, mesh: &StaticMesh, index_set: usize) -> Self {
        let mut joined = Self { vertices: Vec::new(), triangles: Vec::new(), firsts: Vec::new(), index_set };
        for (primitive, ((material, parts), whole)) in
            parts_by_material(model).into_iter().zip(&mesh.primitives).enumerate()
        {
            let first = joined.vertices.len() as u32;
            joined.firsts.push(first);
            joined.triangles.extend(whole.triangles.iter().map(|triangle| triangle.map(|vertex| vertex + first)));
            // Seams matter only in a UV set that some texture reads.
            let uvs = material.and_then(|index| whole.vertices.uv_sets.get(mesh.appearance.first_uv_set(index)?));
            let vertices = parts.iter().flat_map(|part| &part.vertices).enumerate();
            joined.vertices.extend(vertices.map(|(index, vertex)| Vertex {
                point: vertex.point,
                primitive,
                section: model.section_of(vertex.point as usize),
                normal: vertex.normal,
                uv: uvs.map_or(Vec2::ZERO, |uvs| uvs[index].into()),
            }));
        }
        joined
    }

    /// Its materials are names alone, so that a package holds each image once. `index_uvs` has the points whose index UV
    /// is not the full mesh's.
    pub fn level(
        &self,
        full: &StaticMesh,
        triangles: &[Triangle],
        simplifier: &Simplifier<'_>,
        index_uvs: &HashMap<u32, [f32; 2]>,
    ) -> Result<StaticMesh> {
        let mut lists = vec![Vec::new(); self.firsts.len()];
        for &triangle in triangles {
            let primitive = self.vertices[triangle[0] as usize].primitive;
            let (donors, first) = (simplifier.uv_donors(triangle), self.firsts[primitive]);
            lists[primitive].extend((0..3).map(|corner| [triangle[corner] - first, donors[corner] - first]));
        }
        let materials = &full.appearance.materials;
        let cut = |((whole, corners), &first): ((&Primitive, Vec<Corner>), &u32)| {
            // What shows through what depends on the order that the artist chose.
            let is_blended = whole
                .material
                .is_some_and(|index| materials[index].get("alphaMode").is_some_and(|mode| mode == "BLEND"));
            let mut whole = whole.clone();
            for (uv, vertex) in whole.vertices.uv_sets[self.index_set].iter_mut().zip(&self.vertices[first as usize..])
            {
                *uv = index_uvs.get(&vertex.point).copied().unwrap_or(*uv);
            }
            let primitive = self.compacted(&whole, corners);
            if is_blended { Ok(primitive) } else { self.in_cache_order(primitive) }
        };
        let name_alone = |material: &Map<_, _>| material.clone().into_iter().filter(|(key, _)| key == "name").collect();
        Ok(StaticMesh {
            name: full.name.clone(),
            primitives: full.primitives.iter().zip(lists).zip(&self.firsts).map(cut).collect::<Result<_>>()?,
            appearance: Appearance { materials: materials.iter().map(name_alone).collect(), ..bare(full) },
        })
    }

    /// Every triangle in one primitive, with one vertex for each corner.
    pub fn shadow(&self, full: &StaticMesh, corners: &[u32]) -> Result<StaticMesh> {
        let all = || full.primitives.iter().map(|primitive| &primitive.vertices);
        let mut uv_sets = vec![vec![[0.0; 2]; corners.len()]; self.index_set];
        uv_sets.push(full.uvs(self.index_set).collect());
        let vertices = Vertices {
            positions: all().flat_map(|own| own.positions.clone()).collect(),
            normals: all().flat_map(|own| own.normals.clone()).collect(),
            tangents: all().flat_map(|own| own.tangents.clone()).collect(),
            uv_sets,
            ..Vertices::default()
        };
        let welded = self.triangles.as_flattened().iter().map(|&vertex| [corners[vertex as usize]; 2]);
        let primitive = self.in_cache_order(self.compacted(&Primitive { vertices, ..Primitive::default() }, welded))?;
        Ok(StaticMesh { name: full.name.clone(), primitives: vec![primitive], appearance: bare(full) })
    }

    fn in_cache_order(&self, primitive: Primitive) -> Result<Primitive> {
        let triangles = cache_order(&primitive.triangles, primitive.vertices.positions.len())?;
        Ok(self.compacted(&primitive, triangles.as_flattened().iter().map(|&vertex| [vertex; 2])))
    }

    /// Keeps only the vertices that the corners use, in the order of their first use.
    fn compacted(&self, whole: &Primitive, corners: impl IntoIterator<Item = Corner>) -> Primitive {
        fn pick<T: Copy>(values: &[T], kept: &[u32]) -> Vec<T> {
            kept.iter().filter_map(|&vertex| values.get(vertex as usize).copied()).collect()
        }
        let (mut places, mut kept, mut donors) = (HashMap::new(), Vec::new(), Vec::new());
        let place = |corner: Corner| {
            *places.entry(corner).or_insert_with(|| {
                kept.push(corner[0]);
                donors.push(corner[1]);
                kept.len() as u32 - 1
            })
        };
        let indices: Vec<u32> = corners.into_iter().map(place).collect();
        let Vertices { positions, normals, tangents, uv_sets, color_sets, .. } = &whole.vertices;
        let pick_uvs = |(set, uvs): (usize, &Vec<_>)| pick(uvs, if set == self.index_set { &kept } else { &donors });
        let vertices = Vertices {
            positions: pick(positions, &kept),
            normals: pick(normals, &kept),
            tangents: pick(tangents, &kept),
            uv_sets: uv_sets.iter().enumerate().map(pick_uvs).collect(),
            color_sets: color_sets.iter().map(|set| pick(set, &kept)).collect(),
            custom: Vec::new(),
        };
        Primitive { vertices, triangles: indices.as_chunks().0.to_vec(), material: whole.material }
    }
}

fn bare(full: &StaticMesh) -> Appearance {
    Appearance { copyright: full.appearance.copyright.clone(), ..Appearance::default() }
}
