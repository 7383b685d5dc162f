//! What a glTF file holds that a scene cannot: refused when it is required, and noted when it is not.

use std::collections::BTreeSet;

use vatforge_core::{Error, Finding, Result, Rule, excerpt};
use vatforge_gltf::json::{Primitive, Root};
use vatforge_gltf::{Appearance, COMPRESSION_EXTENSIONS};

/// Extensions whose effect is in the scene once it is read.
fn is_applied(name: &str) -> bool {
    matches!(name, "KHR_mesh_quantization" | "KHR_animation_pointer") || COMPRESSION_EXTENSIONS.contains(&name)
}

/// Extensions that cannot change geometry or motion, so that requiring them is no obstacle.
const HARMLESS_PREFIXES: &[&str] = &[
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "VRMC_materials_",
];

pub(super) fn check_required_extensions(root: &Root) -> Result<()> {
    let is_known = |name: &str| is_applied(name) || HARMLESS_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    match root.extensions_required.iter().find(|name| !is_known(name)) {
        None => Ok(()),
        Some(name) => Err(Error::new(
            format!("the file requires the extension {}, which vatforge does not support", excerpt(name)),
            "export it without that extension",
        )
        .at("extensionsRequired")),
    }
}

#[derive(Default)]
pub(super) struct Dropped {
    pub foreign_channels: usize,
    pub matrix_channels: usize,
    primitives: usize,
    attributes: BTreeSet<String>,
}

impl Dropped {
    pub fn primitive(&mut self, primitive: &Primitive, has_triangles: bool) {
        self.primitives += usize::from(!has_triangles);
        let is_geometric = |name: &str| matches!(name, "POSITION" | "NORMAL" | "TANGENT");
        let is_set =
            |name: &str| ["TEXCOORD_", "COLOR_", "JOINTS_", "WEIGHTS_"].iter().any(|prefix| name.starts_with(prefix));
        self.attributes
            .extend(primitive.attributes.keys().filter(|name| !is_geometric(name) && !is_set(name)).cloned());
        let morphed = primitive.targets.iter().flat_map(|target| target.keys());
        self.attributes.extend(morphed.filter(|name| !is_geometric(name)).map(|name| format!("morphed {name}")));
    }

    pub fn into_notes(self, root: &Root, appearance: &Appearance) -> Vec<Finding> {
        let kept = appearance.extensions();
        let extensions: BTreeSet<String> =
            root.extensions_used.iter().filter(|name| !kept.contains(*name) && !is_applied(name)).cloned().collect();
        let listed =
            |names: &BTreeSet<String>| names.iter().take(12).map(String::as_str).collect::<Vec<_>>().join(", ");
        let notes = [
            Finding::new(
                Rule::DroppedExtension,
                extensions.len(),
                format!("extensions that a static mesh does not keep: {}", listed(&extensions)),
                "set up in the engine whatever you need of them",
            ),
            Finding::new(
                Rule::DroppedGeometry,
                self.primitives,
                "primitives without triangles, such as points and lines, were left out",
                "turn them into triangles if they should be drawn",
            ),
            Finding::new(
                Rule::DroppedGeometry,
                self.attributes.len(),
                format!("vertex attributes were left out: {}", listed(&self.attributes)),
                "store data that the engine needs in a UV set or a vertex colour",
            ),
            Finding::new(
                Rule::DroppedChannel,
                self.foreign_channels,
                "animation channels that move no node, such as those on a material, were left out",
                "animate those properties in the engine",
            ),
            Finding::new(
                Rule::DroppedChannel,
                self.matrix_channels,
                "animation channels were left out because their nodes have a matrix, which glTF does not let move",
                "export node transforms as translation, rotation and scale",
            ),
        ];
        notes.into_iter().filter(|note| note.count > 0).collect()
    }
}
