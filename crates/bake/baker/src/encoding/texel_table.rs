//! A small RGBA texture that a mode holds in memory, and so can write or play texel by texel.

use vatforge_core::{Result, Staging};
use vatforge_package::Layout;
use vatforge_package::play::{Channels, FrameStream};
use vatforge_package::texture::{Format, TextureWriter};

use crate::plan::Plan;

/// Gives the texel of a point in a block.
type Texel<'a> = dyn Fn(usize, u32) -> [f32; 4] + Send + Sync + 'a;

pub(super) struct TexelTable<'a> {
    layout: Layout,
    texel: Box<Texel<'a>>,
}

impl<'a> TexelTable<'a> {
    pub fn new(layout: Layout, texel: impl Fn(usize, u32) -> [f32; 4] + Send + Sync + 'a) -> Self {
        Self { layout, texel: Box::new(texel) }
    }

    pub fn block(&self, block: u32) -> Channels {
        let texels: Vec<[f32; 4]> = (0..self.layout.points as usize).map(|point| (self.texel)(point, block)).collect();
        (0..4).map(|channel| texels.iter().map(|texel| texel[channel]).collect()).collect()
    }

    pub fn write(&self, plan: &Plan<'_>, format: Format, stem: &str, staging: &mut Staging) -> Result<()> {
        let spec = self.layout.spec(format, 4, plan.settings.textures.compression);
        TextureWriter::write_blocks(staging, stem, spec, &self.layout, &*self.texel)
    }
}

impl FrameStream for TexelTable<'_> {
    fn read_frame(&mut self, frame: u32, channels: &mut Channels) -> Result<()> {
        *channels = self.block(frame);
        Ok(())
    }
}
