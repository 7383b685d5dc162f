//! Builds the static mesh: one primitive for each material, so that a crowd takes one draw call for each.

use std::collections::HashMap;

use vatforge_deform::{MeshPart, MeshVertex, Model, Span};
use vatforge_package::{Primitive, StaticMesh};

/// `shape` has every point. `index_uv` gives a point's index UV, which goes into UV set `index_set`.
pub(crate) fn static_mesh(
    model: &Model<'_>,
    shape: Span<'_>,
    name: &str,
    index_set: usize,
    index_uv: impl Fn(u32) -> [f32; 2],
) -> StaticMesh {
    let groups = parts_by_material(model);
    let primitive = |(material, parts): (Option<usize>, Vec<&MeshPart>)| {
        let mut primitive = merged(model, shape, material, &parts);
        let vertices = &mut primitive.vertices;
        let sets_read = material.and_then(|index| model.scene.appearance.last_uv_set(index)).map_or(0, |last| last + 1);
        let sets = vertices.uv_sets.len().max(sets_read).max(index_set);
        vertices.uv_sets.resize(sets, vec![[0.0; 2]; vertices.positions.len()]);
        let points = parts.iter().flat_map(|part| &part.vertices).map(|vertex| vertex.point);
        vertices.uv_sets.insert(index_set, points.map(&index_uv).collect());
        primitive
    };
    let mut appearance = model.scene.appearance.clone();
    appearance.shift_uv_sets(index_set);
    StaticMesh { name: name.into(), primitives: groups.into_iter().map(primitive).collect(), appearance }
}

fn merged(model: &Model<'_>, shape: Span<'_>, material: Option<usize>, parts: &[&MeshPart]) -> Primitive {
    let mut primitive = Primitive { material, ..Primitive::default() };
    let all = &mut primitive.vertices;
    for part in parts {
        let (source, first) = (&model.scene.parts[part.part].geometry.vertices, all.positions.len());
        primitive.triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|vertex| vertex + first as u32)));
        all.positions.extend(part.vertices.iter().map(|vertex| shape.position(vertex.point as usize).to_array()));
        all.normals.extend(
            part.vertices.iter().map(|vertex| shape.normal(vertex.point as usize).unwrap_or(vertex.normal).to_array()),
        );
        if model.settings.tangents {
            let tangent =
                |vertex: &MeshVertex| shape.tangent(vertex.point as usize).unwrap_or_default().extend(vertex.tangent.w);
            all.tangents.extend(part.vertices.iter().map(|vertex| tangent(vertex).to_array()));
        }
        append_sets(&mut all.uv_sets, &source.uv_sets, part, first, [0.0; 2]);
        append_sets(&mut all.color_sets, &source.color_sets, part, first, [1.0; 4]);
    }
    // glTF allows nothing else in the first colour set.
    all.color_sets.iter_mut().take(1).flatten().flatten().for_each(|value| *value = value.clamp(0.0, 1.0));
    primitive
}

/// Groups the parts in the order of the mesh's primitives, and of the vertices in each.
pub fn parts_by_material<'a>(model: &'a Model<'_>) -> Vec<(Option<usize>, Vec<&'a MeshPart>)> {
    let mut groups: Vec<(Option<usize>, Vec<&MeshPart>)> = Vec::new();
    let mut places = HashMap::new();
    for part in &model.parts {
        let material = model.scene.parts[part.part].material;
        let place = *places.entry(material).or_insert(groups.len());
        groups.resize(groups.len().max(place + 1), (material, Vec::new()));
        groups[place].1.push(part);
    }
    groups
}

/// A set that only some of the parts have is `neutral` on the others.
fn append_sets<T: Copy>(sets: &mut Vec<Vec<T>>, sources: &[Vec<T>], part: &MeshPart, first: usize, neutral: T) {
    sets.resize_with(sets.len().max(sources.len()), || vec![neutral; first]);
    for (set, values) in sets.iter_mut().enumerate() {
        values.extend(
            part.vertices.iter().map(|vertex| sources.get(set).map_or(neutral, |own| own[vertex.source as usize])),
        );
    }
}
