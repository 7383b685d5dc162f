//! Gives posed vertices the colours and attributes that their texels hold.

use glam::Vec4;
use vatforge_core::Error;
use vatforge_gltf::{Custom, Vertices};

use crate::manifest::Manifest;

pub(super) fn no_texel(manifest: &Manifest) -> Error {
    let set = manifest.mesh.index_uv;
    Error::new(format!("the index UV, TEXCOORD_{set}, is missing or finds no texel"), "bake the package again")
}

/// Multiplies the first set of vertex colours, which glTF keeps within 0 to 1.
pub(super) fn tint(vertices: &mut Vertices, tints: Vec<Vec4>) {
    if vertices.color_sets.is_empty() {
        vertices.color_sets.push(vec![[1.0; 4]; tints.len()]);
    }
    for (color, tint) in vertices.color_sets[0].iter_mut().zip(tints) {
        *color = (Vec4::from(*color) * tint).clamp(Vec4::ZERO, Vec4::ONE).into();
    }
}

/// Splits each vertex's texel into the manifest's attributes.
pub(super) fn carry(manifest: &Manifest, vertices: &mut Vertices, texels: Vec<Vec4>) {
    let mut first = 0;
    for attribute in manifest.attributes.iter().flat_map(|attributes| &attributes.list) {
        let values =
            texels.iter().flat_map(|texel| texel.to_array().into_iter().skip(first).take(attribute.components));
        vertices.custom.push(Custom {
            name: attribute.name.clone(),
            components: attribute.components,
            values: values.collect(),
        });
        first += attribute.components;
    }
}
