//! What a stage has that would change the picture, and is not baked. Each kind is one warning.

use std::collections::{BTreeMap, BTreeSet};

use vatforge_core::{Finding, Rule, Severity};

use super::prim::Prim;
use crate::data::listed;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Omission {
    NotSurface,
    UnknownKind,
    BrokenArc,
    NoVariant,
    Subdivision,
    MovingUvs,
    MovingMaterial,
    IdleAnimation,
    Shader,
    Maps,
    Collection,
}

#[derive(Default)]
pub(super) struct LeftOut(BTreeMap<Omission, BTreeSet<String>>);

impl LeftOut {
    pub fn add(&mut self, omission: Omission, prim: &Prim) {
        let is_typed = matches!(omission, Omission::NotSurface | Omission::UnknownKind);
        self.name(omission, if is_typed { format!("{} {}", prim.kind, prim.name()) } else { prim.name().to_owned() });
    }

    pub fn name(&mut self, omission: Omission, name: String) {
        self.0.entry(omission).or_default().insert(name);
    }

    pub fn into_findings(self) -> impl Iterator<Item = Finding> {
        self.0.into_iter().map(|(omission, names)| {
            let (rule, message, fix) = omission.wording();
            Finding::new(rule, names.len(), format!("{message}: {}", listed(&names)), fix)
                .with_severity(Severity::Warning)
        })
    }
}

impl Omission {
    fn wording(self) -> (Rule, &'static str, &'static str) {
        match self {
            Self::NotSurface => (
                Rule::DroppedGeometry,
                "prims that are not meshes were left out",
                "bake Points with --mode sprite, and convert the others to meshes before the export",
            ),
            Self::UnknownKind => (
                Rule::DroppedGeometry,
                "prims of types that vatforge does not know were left out",
                "if they draw anything, convert or unpack them to meshes before the export",
            ),
            Self::BrokenArc => (
                Rule::DroppedGeometry,
                "references or payloads lead to no prim, so what they hold was left out",
                "name the prim in the reference, give its file a defaultPrim, or export the stage flattened",
            ),
            Self::NoVariant => (
                Rule::DroppedGeometry,
                "no variant is selected, so what the variants hold was left out",
                "select one in a layer over the stage, or export the stage flattened",
            ),
            Self::Subdivision => (
                Rule::DroppedGeometry,
                "subdivision surfaces were baked as their control meshes",
                "if they look too coarse, subdivide them before the export",
            ),
            Self::MovingUvs => (
                Rule::DroppedChannel,
                "UVs that change stay as they are on the first frame",
                "animate the texture coordinates in the engine's material",
            ),
            Self::MovingMaterial => (
                Rule::DroppedChannel,
                "materials that change stay as they are on the first frame",
                "key the mesh's displayColor instead, or animate the material in the engine",
            ),
            Self::IdleAnimation => (
                Rule::DroppedChannel,
                "animations that no skeleton names were left out",
                "name one in the skeleton's skel:animationSource, and export a stage for each clip",
            ),
            Self::Maps => (
                Rule::DroppedTexture,
                "texture transforms, and maps other than colour and normals, were left out",
                "bake transforms into the UVs, and assign the other maps in the engine",
            ),
            Self::Collection => (
                Rule::DroppedTexture,
                "materials that are bound through collections were left out",
                "bind them directly to the meshes",
            ),
            Self::Shader => (
                Rule::DroppedTexture,
                "materials without a UsdPreviewSurface became plain grey",
                "export preview materials too, or assign materials in the engine",
            ),
        }
    }
}
