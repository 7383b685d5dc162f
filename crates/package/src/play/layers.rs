//! The textures that a player reads frame by frame, and where their texels come from.

use vatforge_core::Result;

use crate::layout::Layout;
use crate::manifest::{Manifest, Texture};
use crate::texture::TextureReader;

/// One frame of one texture: for each channel, every texel of the frame's block.
pub type Channels = Vec<Vec<f32>>;

/// How many textures can change from frame to frame: positions, normals, tangents, colours and attributes.
pub const LAYERS: usize = 5;

/// One frame of each of those textures. One that is absent or damaged is `None`.
pub type Texels<'a> = [Option<&'a Channels>; LAYERS];

/// What a texture's texels stand for. The first five are also indices into [`Texels`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    /// Whatever moves the vertices: offsets, joints or weights.
    Positions,
    Normals,
    Tangents,
    Colors,
    Attributes,
    /// Skin weights, with a block for each influence instead of each frame.
    Influences,
    /// What basis mode adds up, in one block.
    Vectors,
    /// A fluid's corners and UVs, and the turns of sprites.
    Lookup,
    Uvs,
    Rotations,
}

/// A texture that is made of equal blocks.
#[derive(Debug, Clone, Copy)]
pub struct Layer<'a> {
    pub holds: Holds,
    pub texture: &'a Texture,
    pub layout: Layout,
    /// Two are a direction's code, and then each pixel of the image has two texels.
    pub channels: usize,
}

impl<'a> Layer<'a> {
    /// The textures that have a block for each frame, in the order of [`Texels`].
    pub fn of(manifest: &'a Manifest) -> [Option<Self>; LAYERS] {
        let per_point = |holds, channels| move |texture| Self { holds, texture, layout: manifest.layout, channels };
        let of_direction = if manifest.has_paired_directions() { 2 } else { 3 };
        [
            Some(Self::positions(manifest)),
            manifest.normal_texture().map(per_point(Holds::Normals, of_direction)),
            manifest.tangent.as_ref().map(per_point(Holds::Tangents, of_direction)),
            manifest.color.as_ref().map(per_point(Holds::Colors, 4)),
            manifest.attributes.as_ref().map(|attributes| &attributes.texture).map(per_point(Holds::Attributes, 4)),
        ]
    }

    pub fn positions(manifest: &'a Manifest) -> Self {
        let layout = *manifest.position_layout();
        Self { holds: Holds::Positions, texture: &manifest.position, layout, channels: manifest.position_channels() }
    }

    pub fn block_texels(&self) -> usize {
        self.layout.columns as usize * self.layout.rows_per_frame as usize
    }
}

/// Where a player's texels come from.
pub trait Textures<'a>: Send + Sync {
    fn open(&self, layer: Layer<'_>) -> Result<Box<dyn FrameStream + 'a>>;
}

/// Reads one texture's frames. It is quickest when they are asked for in order.
pub trait FrameStream: Send + Sync {
    fn read_frame(&mut self, frame: u32, channels: &mut Channels) -> Result<()>;

    /// Reads whatever lies below the last frame that was read, where a file may be damaged too.
    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

impl FrameStream for TextureReader {
    fn read_frame(&mut self, frame: u32, channels: &mut Channels) -> Result<()> {
        TextureReader::read_frame(self, frame, channels)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        TextureReader::finish(*self)
    }
}
