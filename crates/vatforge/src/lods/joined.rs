//! The static mesh as one list of vertices, so that its materials compete for triangles, and the way back.

use glam::Vec2;
use serde_json::Map;
use vatforge_deform::Model;
use vatforge_gltf::{Appearance, Vertices};
use vatforge_lod::{Triangle, Vertex, cache_order};
use vatforge_package::{Primitive, StaticMesh};

use crate::Result;
use crate::mesh::parts_by_material;

pub(super) struct Joined {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<Triangle>,
    /// Each primitive's first vertex.
    firsts: Vec<u32>,
}

impl Joined {
    pub fn new(model: &Model<'_>, mesh: &StaticMesh) -> Self {
        let mut joined = Self { vertices: Vec::new(), triangles: Vec::new(), firsts: Vec::new() };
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
                normal: vertex.normal,
                uv: uvs.map_or(Vec2::ZERO, |uvs| uvs[index].into()),
            }));
        }
        joined
    }

    /// Its materials are names alone, so that a package holds each image once.
    pub fn level(&self, full: &StaticMesh, triangles: &[Triangle]) -> Result<StaticMesh> {
        let mut lists = vec![Vec::new(); self.firsts.len()];
        for triangle in triangles {
            let primitive = self.vertices[triangle[0] as usize].primitive;
            lists[primitive].push(triangle.map(|vertex| vertex - self.firsts[primitive]));
        }
        let materials = &full.appearance.materials;
        let cut = |(whole, triangles): (&Primitive, Vec<Triangle>)| {
            // What shows through what depends on the order that the artist chose.
            let is_blended = whole
                .material
                .is_some_and(|index| materials[index].get("alphaMode").is_some_and(|mode| mode == "BLEND"));
            let count = whole.vertices.positions.len();
            Ok(compacted(whole, if is_blended { triangles } else { cache_order(&triangles, count)? }))
        };
        let name_alone = |material: &Map<_, _>| material.clone().into_iter().filter(|(key, _)| key == "name").collect();
        Ok(StaticMesh {
            name: full.name.clone(),
            primitives: full.primitives.iter().zip(lists).map(cut).collect::<Result<_>>()?,
            appearance: Appearance { materials: materials.iter().map(name_alone).collect(), ..bare(full) },
        })
    }

    /// Every triangle in one primitive, with one vertex for each corner.
    pub fn shadow(&self, full: &StaticMesh, corners: &[u32], index_set: usize) -> Result<StaticMesh> {
        let all = || full.primitives.iter().map(|primitive| &primitive.vertices);
        let mut uv_sets = vec![vec![[0.0; 2]; corners.len()]; index_set];
        uv_sets.push(full.uvs(index_set).collect());
        let vertices = Vertices {
            positions: all().flat_map(|own| own.positions.clone()).collect(),
            normals: all().flat_map(|own| own.normals.clone()).collect(),
            tangents: all().flat_map(|own| own.tangents.clone()).collect(),
            uv_sets,
            color_sets: Vec::new(),
        };
        let welded: Vec<_> =
            self.triangles.iter().map(|triangle| triangle.map(|vertex| corners[vertex as usize])).collect();
        let primitive =
            compacted(&Primitive { vertices, ..Primitive::default() }, cache_order(&welded, corners.len())?);
        Ok(StaticMesh { name: full.name.clone(), primitives: vec![primitive], appearance: bare(full) })
    }
}

fn bare(full: &StaticMesh) -> Appearance {
    Appearance { copyright: full.appearance.copyright.clone(), ..Appearance::default() }
}

/// Keeps only the vertices that the triangles use, in the order of their first use.
fn compacted(whole: &Primitive, mut triangles: Vec<Triangle>) -> Primitive {
    fn pick<T: Copy>(values: &[T], kept: &[u32]) -> Vec<T> {
        kept.iter().filter_map(|&vertex| values.get(vertex as usize).copied()).collect()
    }
    let Vertices { positions, normals, tangents, uv_sets, color_sets } = &whole.vertices;
    let (mut places, mut kept) = (vec![None; positions.len()], Vec::new());
    for vertex in triangles.as_flattened_mut() {
        *vertex = *places[*vertex as usize].get_or_insert_with(|| {
            kept.push(*vertex);
            kept.len() as u32 - 1
        });
    }
    let vertices = Vertices {
        positions: pick(positions, &kept),
        normals: pick(normals, &kept),
        tangents: pick(tangents, &kept),
        uv_sets: uv_sets.iter().map(|set| pick(set, &kept)).collect(),
        color_sets: color_sets.iter().map(|set| pick(set, &kept)).collect(),
    };
    Primitive { vertices, triangles, material: whole.material }
}
