//! The node hierarchy and the skins.

use std::sync::Arc;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use serde_json::Value;
use vatforge_core::{Context, Error, Result};
use vatforge_gltf::Document;
use vatforge_gltf::json;

use super::constraints;
use super::targets::VISIBILITY_EXTENSION;
use crate::{Node, Skin, Transform, Trs};

pub(super) fn read_nodes(document: &Document) -> Result<Vec<Node>> {
    let sources = &document.root.nodes;
    let targets: Vec<Targets> = document.root.meshes.iter().map(Targets::of).collect();
    let mut nodes = (sources.iter().enumerate())
        .map(|(index, source)| read_node(document, source, &targets).at(format_args!("nodes[{index}]")))
        .collect::<Result<Vec<_>>>()?;
    for (parent, source) in sources.iter().enumerate() {
        for child in &source.children {
            let child = child.index_in(sources, "nodes").at(format_args!("nodes[{parent}].children"))?;
            if let Some(other) = nodes[child].parent.replace(parent).filter(|&other| other != parent) {
                let cause = format!(
                    "the node has two parents, nodes[{other}] and nodes[{parent}], so the hierarchy has a cycle or is not a tree"
                );
                return Err(Error::malformed(cause).at(format_args!("nodes[{child}]")));
            }
        }
    }
    Ok(nodes)
}

/// A mesh's morph targets.
struct Targets {
    count: usize,
    names: Arc<[String]>,
}

impl Targets {
    fn of(mesh: &json::Mesh) -> Self {
        let count = mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0);
        let listed = mesh.extras["targetNames"].as_array().into_iter().flatten();
        let names: Vec<String> = listed.filter_map(Value::as_str).map(str::to_owned).collect();
        Self { count, names: if names.len() == count { names.into() } else { Arc::default() } }
    }
}

fn read_node(document: &Document, source: &json::Node, targets: &[Targets]) -> Result<Node> {
    let (mut morph_weights, mut morph_names) = (Vec::new(), Arc::default());
    if let Some(mesh) = source.mesh {
        let defaults = &mesh.pick(&document.root.meshes, "meshes")?.weights;
        let count = targets[mesh.0].count;
        morph_names = Arc::clone(&targets[mesh.0].names);
        document.charge(8 * count as u64)?;
        morph_weights.extend(source.weights.as_ref().unwrap_or(defaults).iter().take(count));
        morph_weights.resize(count, 0.0);
    }
    let mut transform = match source.matrix {
        Some(matrix) => Transform::Matrix(affine(matrix)),
        None => Transform::Trs(Trs {
            translation: source.translation.map_or(DVec3::ZERO, DVec3::from),
            rotation: source.rotation.map_or(DQuat::IDENTITY, DQuat::from_array),
            scale: source.scale.map_or(DVec3::ONE, DVec3::from),
        }),
    };
    // Authoring tools without a boolean property type write a number or a word.
    let opted_out = match &source.extras["vat"] {
        Value::String(word) => word.eq_ignore_ascii_case("false"),
        value => *value == false || value.as_f64() == Some(0.0),
    };
    let name = source.name.clone().unwrap_or_default();
    let is_hidden = source.extensions.get(VISIBILITY_EXTENSION).is_some_and(|extension| extension["visible"] == false);
    let constraint = constraints::read(&document.root, source)?;
    if constraint.is_some() && !transform.take_apart() {
        return Err(Error::malformed("a constraint turns it, but its matrix has shear"));
    }
    Ok(Node { name, transform, morph_weights, morph_names, opted_out, is_hidden, constraint, ..Node::default() })
}

fn affine(columns: [f64; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(&columns))
}

pub(super) fn read_skins(document: &Document) -> Result<Vec<Skin>> {
    let skins = document.root.skins.iter().enumerate();
    skins.map(|(index, skin)| read_skin(document, skin).at(format_args!("skins[{index}]"))).collect()
}

fn read_skin(document: &Document, skin: &json::Skin) -> Result<Skin> {
    let joints =
        skin.joints.iter().map(|joint| joint.index_in(&document.root.nodes, "nodes")).collect::<Result<Vec<_>>>()?;
    let Some(accessor) = skin.inverse_bind_matrices else {
        return Ok(Skin { inverse_binds: vec![DAffine3::IDENTITY; joints.len()], joints });
    };
    let matrices = document.vectors::<16>(accessor).at("inverseBindMatrices")?;
    if matrices.len() < joints.len() {
        return Err(Error::malformed(format!(
            "it has {} joints but {} inverse bind matrices",
            joints.len(),
            matrices.len()
        )));
    }
    Ok(Skin {
        inverse_binds: matrices[..joints.len()].iter().map(|matrix| affine(matrix.map(f64::from))).collect(),
        joints,
    })
}
