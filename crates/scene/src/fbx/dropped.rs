//! What the reader left out or repaired, as notes for the report.

use std::collections::BTreeSet;

use ufbx::WarningType;
use vatforge_core::{Finding, Rule, Severity};
use vatforge_fbx::materials::DroppedTextures;

use crate::data::listed;

#[derive(Debug, Default)]
pub(super) struct Dropped {
    pub empty_takes: BTreeSet<String>,
    pub textures: DroppedTextures,
    pub animated_materials: BTreeSet<String>,
    /// These constraints do not say which node they move.
    pub opaque_constraints: BTreeSet<String>,
    /// This and the sets below hold the names of nodes.
    pub fading: BTreeSet<String>,
    pub limited: BTreeSet<String>,
    pub quaternion_curves: BTreeSet<String>,
    pub subdivided: BTreeSet<String>,
    pub with_holes: BTreeSet<String>,
    pub with_lines: BTreeSet<String>,
}

impl Dropped {
    pub fn into_notes(self, fbx: &ufbx::Scene) -> Vec<Finding> {
        let note = |rule, names: &BTreeSet<String>, message: &str, fix: &str| {
            Finding::new(rule, names.len(), format!("{message}: {}", listed(names)), fix)
        };
        let warning = |rule, names, message, fix| note(rule, names, message, fix).with_severity(Severity::Warning);
        let notes = [
            note(
                Rule::EmptyTake,
                &self.empty_takes,
                "takes without keys were skipped",
                "if one should move, export with baked animation, so that constraints and IK become keys",
            ),
            warning(
                Rule::DroppedChannel,
                &self.animated_materials,
                "animated materials and textures keep their rest values",
                "animate them in the engine; to hide a part, key its visibility",
            ),
            warning(
                Rule::DroppedChannel,
                &self.opaque_constraints,
                "constraints that do not say what they move were left out",
                "if something stands still that should not, export with baked animation",
            ),
            warning(
                Rule::DroppedChannel,
                &self.fading,
                "nodes that fade are drawn solid for as long as their visibility is above 0",
                "fade them in the engine, or key their scale",
            ),
            warning(
                Rule::DroppedChannel,
                &self.limited,
                "keys are played although they go beyond their node's limits",
                "export with baked animation, which applies the limits",
            ),
            warning(
                Rule::DroppedChannel,
                &self.quaternion_curves,
                "rotations that ask to be blended as quaternions are blended as Euler angles between their keys",
                "export with baked animation",
            ),
            warning(
                Rule::DroppedGeometry,
                &self.subdivided,
                "meshes that were shown subdivided are baked as their cages",
                "apply the subdivision before exporting",
            ),
            warning(
                Rule::DroppedGeometry,
                &self.with_holes,
                "faces that are marked as holes are drawn",
                "delete those faces, or triangulate the mesh before exporting",
            ),
            warning(
                Rule::DroppedGeometry,
                &self.with_lines,
                "loose edges and points were left out",
                "turn them into faces if they should be drawn",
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
