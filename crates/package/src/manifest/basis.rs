//! The manifest's description of basis mode.

use serde::{Deserialize, Serialize};

use super::{Manifest, Mode, Texture};
use crate::Layout;
use crate::basis::FIELDS;
use crate::texture::Format;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Basis {
    /// The most groups of four vectors that a point has.
    pub groups: u32,
    /// Whether tangents are baked, so that the mesh has them.
    #[serde(default)]
    pub tangents: bool,
    /// Of the texture of weights, which is `position`.
    pub layout: Layout,
    pub vectors: Texture,
    pub vector_layout: Layout,
}

impl Basis {
    /// A header counts groups in bytes.
    pub const MAX_GROUPS: usize = 255;
    /// A header's floats hold whole numbers up to this.
    pub const MAX_ENTRIES: u64 = 1 << 24;

    /// The most texels that a vertex reads: its row's header, its vectors, and their weights on two frames.
    pub fn fetches(groups: usize) -> usize {
        1 + groups + if groups == 0 { 0 } else { 2 * (groups + FIELDS - 1).div_ceil(FIELDS) }
    }
}

/// What a decoder would trip over.
pub(super) fn fault(manifest: &Manifest) -> Option<&'static str> {
    let Some(basis) = &manifest.basis else {
        return (manifest.mode == Mode::Basis).then_some("basis mode needs this field");
    };
    let has_more = manifest.normal.is_some()
        || manifest.tangent.is_some()
        || manifest.color.is_some()
        || manifest.attributes.is_some();
    let vectors = &basis.vector_layout;
    let entries = u64::from(vectors.columns) * u64::from(vectors.rows_per_frame);
    let rules = [
        (manifest.mode == Mode::Basis, "only basis mode has this field"),
        (!has_more, "basis mode has no texture of normals, tangents, colours or attributes"),
        ([manifest.position.format, basis.vectors.format] == [Format::Exr32; 2], "its textures are not exr32"),
        (basis.groups as usize <= Basis::MAX_GROUPS, "groups is over 255"),
        (basis.layout.holds(manifest.frame_count), "the weights and frames do not fit the image"),
        (vectors.frames_per_row == 1 && vectors.holds(1), "the vectors are not one block that fits its image"),
        (entries.max(vectors.texels()) <= Basis::MAX_ENTRIES, "there are over 16,777,216 texels of vectors"),
        (manifest.layout.rows_per_frame <= vectors.points, "some row of the layout has no header"),
    ];
    rules.into_iter().find(|rule| !rule.0).map(|rule| rule.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_may_start_anywhere_in_a_texel_of_weights() {
        // Two groups may lie across two texels, and so may four. Five may lie across three.
        assert_eq!([0, 1, 2, 4, 5].map(Basis::fetches), [1, 1 + 1 + 2, 1 + 2 + 4, 1 + 4 + 4, 1 + 5 + 6]);
    }
}
