//! The manifest's description of fluid mode, sprite mode and attributes.

use serde::{Deserialize, Serialize};
use vatforge_core::{Context, Result};

use super::expect::expect;
use super::{Manifest, Mode, Texture};
use crate::Layout;
use crate::texture::Format;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Fluid {
    /// For each frame, the point that each corner of the mesh stands on.
    pub lookup: Texture,
    /// One block, whose points are the lookup's words.
    pub lookup_layout: Layout,
    /// 2 or 4: the size of a corner's entry in the lookup.
    pub index_bytes: u32,
    /// One block, which holds the points of all frames end to end.
    pub point_layout: Layout,
    /// The same block, and with velocities a second one to its right for where each point is one frame later.
    pub position_layout: Layout,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uv: Option<SurfaceUvs>,
}

/// A fluid's texture coordinates, with 16 bits each.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SurfaceUvs {
    #[serde(flatten)]
    pub texture: Texture,
    pub min: [f32; 2],
    pub max: [f32; 2],
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Sprite {
    /// Whether each particle is a card that turns to the camera, rather than a mesh.
    pub faces_camera: bool,
    /// The scale that a position texel's alpha of 1 stands for.
    pub max_scale: f32,
    /// How far apart the mesh's copies of the shape are, so that no importer joins them.
    pub spacing: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rotation: Option<Texture>,
}

/// Values of the source's points that the material can use.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Attributes {
    #[serde(flatten)]
    pub texture: Texture,
    /// They fill the channels in this order, from red on.
    pub list: Vec<Attribute>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Attribute {
    pub name: String,
    /// How many channels it takes.
    pub components: usize,
    /// The least of its values, for a material that wants a ramp. Texels hold the values themselves.
    pub min: f32,
    pub max: f32,
}

impl Fluid {
    /// The lookup opens with this many words for each frame: its first word, its corners, and its first point.
    pub const HEADER_WORDS: u32 = 3;

    pub fn has_velocities(&self) -> bool {
        self.position_layout.frames_per_row == 2
    }
}

impl Attributes {
    pub const CHANNELS: usize = 4;
}

impl Mode {
    /// Whether what is drawn comes and goes, so that there are no vertices to follow through a clip or to cross-fade.
    pub fn is_transient(self) -> bool {
        matches!(self, Self::Fluid | Self::Sprite)
    }
}

impl Manifest {
    pub(super) fn validate_simulation(&self) -> Result<()> {
        for (field, mode, is_there) in
            [("fluid", Mode::Fluid, self.fluid.is_some()), ("sprite", Mode::Sprite, self.sprite.is_some())]
        {
            expect(is_there == (self.mode == mode), &format!("{mode} mode has this field, and no other mode"))
                .at(field)?;
        }
        if self.mode.is_transient() {
            let has_jumps = self.clips.iter().any(|clip| !clip.jumps.is_empty());
            let has_more = self.tangent.is_some() || !self.sections.is_empty() || self.mesh_files().count() > 1;
            let cause = format!("{} mode has no jumps, tangents, parts or levels of detail", self.mode);
            expect(!has_jumps && !has_more, &cause)?;
            expect(self.mesh.index_uv > 0, "set 0 is the one that is drawn with").at("mesh.indexUv")?;
        }
        self.fluid.iter().try_for_each(|fluid| self.validate_fluid(fluid)).at("fluid")?;
        self.sprite.iter().try_for_each(|sprite| self.validate_sprite(sprite)).at("sprite")?;
        self.attributes.iter().try_for_each(|attributes| self.validate_attributes(attributes)).at("attributes")
    }

    fn validate_fluid(&self, fluid: &Fluid) -> Result<()> {
        let Fluid { lookup_layout: lookup, point_layout: points, position_layout: positions, .. } = fluid;
        expect(fluid.lookup.format == Format::Png8, "the lookup is not png8")?;
        expect(matches!(fluid.index_bytes, 2 | 4), "indexBytes is neither 2 nor 4")?;
        let header = u64::from(Fluid::HEADER_WORDS) * u64::from(self.frame_count);
        expect(lookup.holds(1) && header <= lookup.points.into(), "the lookup does not hold every frame")?;
        let block = |layout: &Layout| (layout.points, layout.columns, layout.rows_per_frame);
        let is_paired = block(points) == block(positions) && positions.frames_per_row <= 2;
        expect(is_paired, "positionLayout is not one or two of pointLayout's blocks")?;
        expect(
            points.frames_per_row == 1 && lookup.frames_per_row == 1,
            "the lookup or the points have several blocks",
        )?;
        expect(points.holds(1) && positions.holds(1), "the points do not fit the image")?;
        let Some(uv) = &fluid.uv else { return Ok(()) };
        let is_finite = uv.min.iter().zip(uv.max).all(|(min, max)| (max - min).is_finite());
        expect(uv.texture.format == Format::Png8 && is_finite, "uv is not a png8 image with a finite range")
    }

    fn validate_sprite(&self, sprite: &Sprite) -> Result<()> {
        expect(self.normal.is_none(), "sprite mode has no normal texture")?;
        expect((0.0..f32::INFINITY).contains(&sprite.max_scale), "maxScale is negative or not finite")?;
        expect(sprite.spacing.is_finite(), "spacing is not finite")?;
        let Some(rotation) = &sprite.rotation else { return Ok(()) };
        expect(!sprite.faces_camera, "cards that face the camera have no rotation")?;
        expect(rotation.format.file_count() == 1, "the rotation is not in one file")
    }

    fn validate_attributes(&self, attributes: &Attributes) -> Result<()> {
        expect(self.mode != Mode::Bone, "bone mode has none")?;
        expect(attributes.texture.format.is_float(), "the texture is neither exr16 nor exr32")?;
        let sizes = || attributes.list.iter().map(|attribute| attribute.components);
        let fits = sizes().all(|size| (1..=Attributes::CHANNELS).contains(&size));
        expect(fits && sizes().sum::<usize>() <= Attributes::CHANNELS, "they do not fit four channels")
    }
}
