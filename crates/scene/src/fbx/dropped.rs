//! What the reader left out or repaired, as notes for the report.

use std::collections::BTreeSet;

use ufbx::WarningType;
use vatforge_core::{Finding, Rule};
use vatforge_fbx::materials::DroppedTextures;

use crate::data::listed;

#[derive(Debug, Default)]
pub(super) struct Dropped {
    pub empty_takes: BTreeSet<String>,
    pub textures: DroppedTextures,
    /// This and the sets below hold the names of nodes.
    pub animated_visibility: BTreeSet<String>,
    pub hidden: BTreeSet<String>,
    pub extra_deformers: BTreeSet<String>,
}

impl Dropped {
    pub fn into_notes(self, fbx: &ufbx::Scene) -> Vec<Finding> {
        let note = |rule, names: &BTreeSet<String>, message: &str, fix: &str| {
            Finding::new(rule, names.len(), format!("{message}: {}", listed(names)), fix)
        };
        let notes = [
            note(
                Rule::EmptyTake,
                &self.empty_takes,
                "takes without keys were skipped",
                "if one should move, export with baked animation, so that constraints and IK become keys",
            ),
            note(
                Rule::DroppedChannel,
                &self.animated_visibility,
                "animated visibility was left out",
                "hide a part by keying its scale to zero",
            ),
            note(
                Rule::DroppedGeometry,
                &self.hidden,
                "hidden meshes and lower levels of detail were left out",
                "unhide those that should be baked, and export again",
            ),
            note(Rule::DroppedGeometry, &surfaces(fbx), "NURBS surfaces were left out", "convert them to polygons"),
            note(
                Rule::DroppedChannel,
                &self.extra_deformers,
                "only the first skin or geometry cache of a mesh was applied",
                "merge the deformers, or export the result as one geometry cache",
            ),
            note(
                Rule::DroppedTexture,
                &self.textures.missing_files,
                "textures were not found",
                "put them beside the model, or export with embedded media",
            ),
            note(
                Rule::DroppedTexture,
                &self.textures.foreign_files,
                "textures that are neither PNG nor JPEG were left out",
                "save them as PNG, or assign them in the engine",
            ),
            note(
                Rule::DroppedTexture,
                &self.textures.unused_maps,
                "maps that a glTF material has no place for were left out",
                "assign them in the engine",
            ),
            note(Rule::RepairedSource, &repairs(fbx), "the FBX has flaws that were worked around", "export it again"),
        ];
        notes.into_iter().filter(|note| note.count > 0).collect()
    }
}

fn surfaces(fbx: &ufbx::Scene) -> BTreeSet<String> {
    let kinds = [ufbx::ElementType::NurbsSurface, ufbx::ElementType::NurbsTrimSurface];
    let nodes = fbx.nodes.iter().filter(|node| kinds.contains(&node.attrib_type));
    nodes.map(|node| node.element.name.to_string()).collect()
}

fn repairs(fbx: &ufbx::Scene) -> BTreeSet<String> {
    let flaw = |warning: &ufbx::Warning| match warning.type_ {
        WarningType::TruncatedArray => Some("an array that is too short"),
        WarningType::MissingGeometryData | WarningType::MissingPolygonMapping => Some("a mesh layer without data"),
        WarningType::UnsupportedVersion => Some("an unknown version"),
        WarningType::BadBase64Content => Some("a damaged embedded file"),
        WarningType::DuplicateObjectId => Some("two objects with one id"),
        _ => None,
    };
    fbx.metadata.warnings.iter().filter_map(flaw).map(str::to_owned).collect()
}
