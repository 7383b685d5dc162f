//! What a glTF file holds that a scene cannot. It is a warning where the picture changes, and otherwise a note.

use std::collections::BTreeSet;

use vatforge_core::{Finding, Rule, Severity};
use vatforge_gltf::DroppedImages;
use vatforge_gltf::json::Primitive;

use crate::data::listed;

#[derive(Default)]
pub(super) struct Dropped {
    /// Channels on cameras and lights, and those with no target.
    pub inert_channels: usize,
    pub material_properties: BTreeSet<String>,
    pub attributes: BTreeSet<String>,
    pub images: DroppedImages,
    primitives: usize,
    morphed_attributes: BTreeSet<String>,
}

impl Dropped {
    pub fn primitive(&mut self, primitive: &Primitive, has_triangles: bool) {
        self.primitives += usize::from(!has_triangles);
        let is_geometric = |name: &str| matches!(name, "POSITION" | "NORMAL" | "TANGENT");
        let is_set =
            |name: &str| ["TEXCOORD_", "COLOR_", "JOINTS_", "WEIGHTS_"].iter().any(|prefix| name.starts_with(prefix));
        self.attributes
            .extend(primitive.attributes.keys().filter(|name| !is_geometric(name) && !is_set(name)).cloned());
        for name in primitive.targets.iter().flat_map(|target| target.keys()).filter(|name| !is_geometric(name)) {
            if is_set(name) { &mut self.morphed_attributes } else { &mut self.attributes }.insert(name.clone());
        }
    }

    pub fn into_notes(self) -> Vec<Finding> {
        let naming = |rule, names: &BTreeSet<String>, what: &str, fix: &str| {
            Finding::new(rule, names.len(), format!("{what}: {}", listed(names)), fix)
        };
        let warnings = [
            Finding::new(
                Rule::DroppedGeometry,
                self.primitives,
                "primitives without triangles, such as points and lines, were left out",
                "turn them into triangles if they should be drawn",
            ),
            naming(
                Rule::DroppedGeometry,
                &self.morphed_attributes,
                "morph targets also change UVs or colours, which stay as they are at rest",
                "animate those in the engine's material",
            ),
            naming(
                Rule::DroppedChannel,
                &self.material_properties,
                "animation channels on materials were left out, so these stay as they are at rest",
                "animate them in the engine; to hide a part, key its visibility instead of its alpha",
            ),
            naming(
                Rule::DroppedTexture,
                &self.images.missing,
                "textures were not found",
                "put them beside the model, or export one self-contained file",
            ),
            naming(
                Rule::DroppedTexture,
                &self.images.foreign,
                "textures that are not PNG, JPEG, WebP, KTX2, AVIF or DDS were left out",
                "save them as PNG, or assign them in the engine",
            ),
        ];
        let notes = [
            naming(
                Rule::DroppedGeometry,
                &self.attributes,
                "custom attributes were left out",
                "store data that the engine needs in a UV set or a vertex colour",
            ),
            Finding::new(
                Rule::DroppedChannel,
                self.inert_channels,
                "animation channels that change no mesh, such as those on a camera or a light, were left out",
                "animate those properties in the engine",
            ),
        ];
        let warnings = warnings.map(|finding| finding.with_severity(Severity::Warning));
        warnings.into_iter().chain(notes).filter(|note| note.count > 0).collect()
    }
}
