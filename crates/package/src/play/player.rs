//! Joins a mode's decoder to a source of texels.

use vatforge_core::Result;

use super::basis::BasisDecoder;
use super::bone::BoneDecoder;
use super::decode::{Decode, Posed};
use super::layers::{Texels, Textures};
use super::soft::SoftDecoder;
use super::vertices::UniqueVertices;
use crate::manifest::{Clip, Manifest};

/// Poses the vertices of one mesh. It holds no position in time, so threads can share it.
pub struct Player<'a> {
    pub manifest: Manifest,
    pub vertices: UniqueVertices,
    pub textures: Box<dyn Textures<'a> + 'a>,
    decoder: Box<dyn Decode>,
}

impl<'a> Player<'a> {
    /// Fails when what a mode reads once, such as its skin weights, is damaged.
    pub fn new(manifest: Manifest, vertices: UniqueVertices, textures: impl Textures<'a> + 'a) -> Result<Self> {
        // Each mode has its entry in the manifest, and registers its decoder here.
        let decoder: Box<dyn Decode> = match (&manifest.bones, &manifest.basis) {
            (Some(bones), _) if !vertices.list.is_empty() => {
                Box::new(BoneDecoder::new(&manifest, bones, &textures, &vertices)?)
            }
            (_, Some(basis)) if !vertices.list.is_empty() => {
                Box::new(BasisDecoder::new(&manifest, basis, &textures, &vertices)?)
            }
            _ => Box::new(SoftDecoder::new(&manifest, &vertices)),
        };
        Ok(Self { manifest, vertices, textures: Box::new(textures), decoder })
    }

    /// Poses the vertices `share` of the way from one of a clip's frames to another.
    pub fn decode(&self, clip: &Clip, frames: [Texels<'_>; 2], share: f32, out: &mut Posed) {
        self.decoder.decode(&self.vertices, clip, frames, share, out);
    }
}
