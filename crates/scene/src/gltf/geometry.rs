//! One primitive's vertices, weights and morph targets.

use vatforge_core::{Context, Error, Result};
use vatforge_gltf::Document;
use vatforge_gltf::json::{Attributes, Primitive};

use crate::{Geometry, Influence, Influences, MorphDelta, Ragged, limits};

/// Gives nothing for a primitive without triangles.
pub(super) fn read(document: &Document, primitive: &Primitive) -> Result<Option<Geometry>> {
    let Some(positions) = primitive.attributes.get("POSITION") else { return Ok(None) };
    limits::check(document.vertex_count(primitive)?, limits::VERTICES, "vertices")
        .map_err(|error| Error::malformed(error.cause).at(format_args!("POSITION, count of accessors[{positions}]")))?;
    let triangles = document.triangles(primitive)?;
    if triangles.is_empty() {
        return Ok(None);
    }
    let mut morphs = Ragged::default();
    for (index, target) in primitive.targets.iter().enumerate() {
        morphs.push(read_morph(document, primitive, target).at(format_args!("targets[{index}]"))?);
    }
    let (vertices, influences) = (document.vertices(primitive)?, read_influences(document, primitive)?);
    Ok(Some(Geometry { vertices, triangles, influences, morphs, ..Geometry::default() }))
}

fn read_influences(document: &Document, primitive: &Primitive) -> Result<Influences> {
    let mut influences = Influences::default();
    if !primitive.attributes.contains_key("JOINTS_0") {
        return Ok(influences);
    }
    let mut sets = Vec::new();
    for set in primitive.attributes.keys().filter_map(|name| name.strip_prefix("JOINTS_")) {
        let joints = document.attribute(primitive, &format!("JOINTS_{set}"), |index| document.integers(index, 4))?;
        let weights = document.attribute(primitive, &format!("WEIGHTS_{set}"), |index| document.floats(index, 4))?;
        sets.push(joints.zip(weights).ok_or_else(|| Error::malformed(format!("JOINTS_{set} has no WEIGHTS_{set}")))?);
    }
    let mut raw = Vec::new();
    for vertex in 0..document.vertex_count(primitive)? {
        raw.clear();
        for (joints, weights) in &sets {
            raw.extend(
                (4 * vertex..4 * vertex + 4).map(|slot| Influence { joint: joints[slot], weight: weights[slot] }),
            );
        }
        influences.push(&mut raw);
    }
    Ok(influences)
}

fn read_morph(document: &Document, primitive: &Primitive, target: &Attributes) -> Result<Vec<MorphDelta>> {
    let mut entries = Vec::new();
    for (kind, name) in ["POSITION", "NORMAL", "TANGENT"].into_iter().enumerate() {
        // A delta means nothing without the attribute that it is added to.
        let Some(&accessor) = target.get(name).filter(|_| primitive.attributes.contains_key(name)) else { continue };
        document.expect_vertex_count(primitive, accessor).at(name)?;
        entries.extend(
            document.nonzero_vectors(accessor).at(name)?.into_iter().map(|(vertex, delta)| (vertex, kind, delta)),
        );
    }
    entries.sort_by_key(|entry| entry.0);
    let merge = |same: &[(u32, usize, [f32; 3])]| {
        let mut deltas = [[0.0; 3]; 3];
        same.iter().for_each(|&(_, kind, delta)| deltas[kind] = delta);
        MorphDelta { vertex: same[0].0, position: deltas[0], normal: deltas[1], tangent: deltas[2] }
    };
    Ok(entries.chunk_by(|a, b| a.0 == b.0).map(merge).collect())
}
