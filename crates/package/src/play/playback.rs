//! Plays a package moment by moment, without reading its textures from the top each time.

use glam::{Vec3, Vec4};
use vatforge_core::{Error, Result};

use super::decode::{Posed, Wanted};
use super::layers::{Channels, FrameStream, LAYERS, Layer};
use super::player::Player;
use crate::mesh::StaticMesh;
use crate::playback::FrameBlend;

pub struct Playback<'a> {
    pub player: Player<'a>,
    streams: [Option<Box<dyn FrameStream + 'a>>; LAYERS],
    /// The two frames that were blended last.
    frames: [Frame; 2],
    posed: Posed,
}

#[derive(Clone, Default)]
struct Frame {
    number: Option<u32>,
    layers: [Channels; LAYERS],
}

impl<'a> Playback<'a> {
    pub fn new(player: Player<'a>) -> Result<Self> {
        let mut streams = [const { None }; LAYERS];
        for (stream, layer) in streams.iter_mut().zip(Layer::of(&player.manifest)) {
            *stream = layer.map(|layer| player.textures.open(layer)).transpose()?;
        }
        Ok(Self { player, streams, frames: Default::default(), posed: Posed::new(Wanted::Everything) })
    }

    /// Gives the unique vertices between two frames of the `clip`th clip.
    pub fn pose(&mut self, clip: usize, blend: FrameBlend) -> Result<&Posed> {
        if self.frames[1].number == Some(blend.from) {
            self.frames.swap(0, 1);
        }
        let second = usize::from(blend.share > 0.0 && blend.to != blend.from);
        self.load(0, blend.from)?;
        self.load(second, [blend.from, blend.to][second])?;
        let texels =
            [0, second].map(|slot| self.frames[slot].layers.each_ref().map(|own| (!own.is_empty()).then_some(own)));
        self.player.decode(&self.player.manifest.clips[clip], texels, blend.share, &mut self.posed);
        Ok(&self.posed)
    }

    fn load(&mut self, slot: usize, number: u32) -> Result<()> {
        let frame = &mut self.frames[slot];
        if frame.number != Some(number) {
            frame.number = None;
            for (stream, channels) in self.streams.iter_mut().zip(&mut frame.layers) {
                stream.iter_mut().try_for_each(|stream| stream.read_frame(number, channels))?;
            }
            frame.number = Some(number);
        }
        Ok(())
    }

    /// Turns the static mesh that the player was made for into what is drawn at a time in the `clip`th clip.
    ///
    /// The result is a whole mesh, so that a mode may draw other triangles from one moment to the next.
    pub fn draw(&mut self, mut mesh: StaticMesh, clip: usize, time: f64) -> Result<StaticMesh> {
        self.pose(clip, self.player.manifest.clips[clip].frames_at(time))?;
        let posed = &self.posed;
        let uniques: Option<Vec<u32>> = self.player.vertices.of_vertex.iter().copied().collect();
        let uniques = uniques.ok_or_else(|| {
            let set = self.player.manifest.mesh.index_uv;
            Error::new(format!("the index UV, TEXCOORD_{set}, is missing or finds no texel"), "bake the package again")
        })?;
        let mut uniques = uniques.as_slice();
        for vertices in mesh.primitives.iter_mut().map(|primitive| &mut primitive.vertices) {
            let own = uniques.split_off(..vertices.positions.len()).unwrap_or_default();
            let own = || own.iter().map(|&unique| unique as usize);
            vertices.positions = own().map(|unique| posed.position(unique).into()).collect();
            for (normal, unique) in vertices.normals.iter_mut().zip(own()) {
                *normal = posed.normal(unique).and_then(Vec3::try_normalize).map_or(*normal, Into::into);
            }
            for (tangent, unique) in vertices.tangents.iter_mut().zip(own()) {
                let played = posed.tangent(unique).and_then(Vec3::try_normalize);
                *tangent = played.map_or(*tangent, |played| played.extend(tangent[3]).into());
            }
            if !posed.tints.is_empty() {
                tint(&mut vertices.color_sets, own().map(|unique| posed.tints[unique]).collect());
            }
        }
        Ok(mesh)
    }
}

impl StaticMesh {
    /// Goes part of the way to another pose of the same mesh, as a cross-fade does in every mode.
    ///
    /// Mixing whole poses never makes an edge longer than it is in either. Mixing joints would, each on its own arc.
    pub fn fade_to(&mut self, other: &Self, share: f32) {
        let mix = |own: &mut [f32], other: &[f32]| {
            own.iter_mut().zip(other).for_each(|(own, other)| *own += (other - *own) * share)
        };
        let turn = |own: &mut [f32], other: &[f32]| {
            let from = Vec3::from_slice(own);
            from.lerp(Vec3::from_slice(other), share).normalize_or(from).write_to_slice(own);
        };
        for (own, other) in self.primitives.iter_mut().zip(&other.primitives) {
            let (own, other) = (&mut own.vertices, &other.vertices);
            mix(own.positions.as_flattened_mut(), other.positions.as_flattened());
            own.normals.iter_mut().zip(&other.normals).for_each(|(own, other)| turn(own, other));
            own.tangents.iter_mut().zip(&other.tangents).for_each(|(own, other)| turn(own, other));
            own.color_sets
                .iter_mut()
                .zip(&other.color_sets)
                .for_each(|(own, other)| mix(own.as_flattened_mut(), other.as_flattened()));
        }
    }
}

/// Multiplies the first set of vertex colours, which glTF keeps within 0 to 1.
fn tint(sets: &mut Vec<Vec<[f32; 4]>>, tints: Vec<Vec4>) {
    if sets.is_empty() {
        sets.push(vec![[1.0; 4]; tints.len()]);
    }
    for (color, tint) in sets[0].iter_mut().zip(tints) {
        *color = (Vec4::from(*color) * tint).clamp(Vec4::ZERO, Vec4::ONE).into();
    }
}
