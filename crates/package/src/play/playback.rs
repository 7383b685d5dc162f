//! Plays a package moment by moment, without reading its textures from the top each time.

use glam::Vec3;
use vatforge_core::Result;

use super::decode::{Posed, Wanted};
use super::layers::{Channels, FrameStream, LAYERS, Layer};
use super::player::Player;
use super::shading::{carry, no_texel, tint};
use super::transient::{PointReader, Points};
use crate::mesh::StaticMesh;
use crate::playback::FrameBlend;

pub struct Playback<'a> {
    pub player: Player<'a>,
    streams: [Option<Box<dyn FrameStream + 'a>>; LAYERS],
    /// The two frames that were blended last.
    frames: [Frame; 2],
    posed: Posed,
    /// In fluid and sprite modes these take the place of the streams and frames.
    reader: Option<PointReader<'a>>,
    /// The frames that were read last, each after its clip and its number.
    recent: Vec<((usize, u32), Points)>,
}

#[derive(Clone, Default)]
struct Frame {
    number: Option<u32>,
    layers: [Channels; LAYERS],
}

impl<'a> Playback<'a> {
    pub fn new(player: Player<'a>) -> Result<Self> {
        let mut streams = [const { None }; LAYERS];
        let reader = player.manifest.mode.is_transient().then(|| PointReader::new(&player)).transpose()?;
        for (stream, layer) in streams.iter_mut().zip(Layer::of(&player.manifest)).filter(|_| reader.is_none()) {
            *stream = layer.map(|layer| player.textures.open(layer)).transpose()?;
        }
        Ok(Self {
            player,
            streams,
            frames: Default::default(),
            posed: Posed::new(Wanted::Everything),
            reader,
            recent: Vec::new(),
        })
    }

    /// Gives a fluid's points or a sprite package's slots between two frames of the `clip`th clip.
    /// In the other modes there are none.
    pub fn points(&mut self, clip: usize, blend: FrameBlend) -> Result<Points> {
        let mut points = self.frame_points(clip, blend.from)?;
        if self.player.manifest.fluid.is_some() {
            points.advance(blend.share);
        } else if blend.share > 0.0 {
            points.blend(&self.frame_points(clip, blend.to)?, blend.share);
        }
        Ok(points)
    }

    fn frame_points(&mut self, clip: usize, frame: u32) -> Result<Points> {
        if let Some((_, known)) = self.recent.iter().find(|(key, _)| *key == (clip, frame)) {
            return Ok(known.clone());
        }
        let (manifest, Some(reader)) = (&self.player.manifest, &mut self.reader) else { return Ok(Points::default()) };
        let points = reader.read(manifest, &manifest.clips[clip].range, frame)?;
        self.recent.truncate(1);
        self.recent.insert(0, ((clip, frame), points.clone()));
        Ok(points)
    }

    /// Gives the unique vertices between two frames of the `clip`th clip, in a mode that keeps its triangles.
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
    /// The triangles that a fluid or sprites do not use at that time are left out.
    pub fn draw(&mut self, mesh: StaticMesh, clip: usize, time: f64) -> Result<StaticMesh> {
        if self.reader.is_none() {
            return self.pose_mesh(mesh, clip, time);
        }
        self.points(clip, self.player.manifest.clips[clip].frames_at(time))?.draw(&self.player.manifest, mesh)
    }

    /// The same with every vertex and triangle of the mesh. Those that are not drawn have no area.
    pub fn pose_mesh(&mut self, mut mesh: StaticMesh, clip: usize, time: f64) -> Result<StaticMesh> {
        let blend = self.player.manifest.clips[clip].frames_at(time);
        if self.reader.is_some() {
            return self.points(clip, blend)?.pose(&self.player.manifest, mesh);
        }
        self.pose(clip, blend)?;
        let (posed, manifest) = (&self.posed, &self.player.manifest);
        let uniques: Option<Vec<u32>> = self.player.vertices.of_vertex.iter().copied().collect();
        let uniques = uniques.ok_or_else(|| no_texel(manifest))?;
        let mut uniques = uniques.as_slice();
        for vertices in mesh.primitives.iter_mut().map(|primitive| &mut primitive.vertices) {
            let own = uniques.split_off(..vertices.positions.len()).unwrap_or_default();
            let own = || own.iter().map(|&unique| unique as usize);
            vertices.positions = own().map(|unique| posed.position(unique).into()).collect();
            for (normal, unique) in vertices.normals.iter_mut().zip(own()) {
                *normal = turned(posed.normal(unique), normal).map_or(*normal, Into::into);
            }
            for (tangent, unique) in vertices.tangents.iter_mut().zip(own()) {
                let played = turned(posed.tangent(unique), tangent);
                *tangent = played.map_or(*tangent, |played| played.extend(tangent[3]).into());
            }
            if !posed.tints.is_empty() {
                tint(vertices, own().map(|unique| posed.tints[unique]).collect());
            }
            if !posed.attributes.is_empty() {
                carry(manifest, vertices, own().map(|unique| posed.attributes[unique]).collect());
            }
        }
        Ok(mesh)
    }
}

/// The unit direction that plays. A vertex that has not turned gets none, and so keeps every bit of its own.
fn turned(played: Option<Vec3>, own: &[f32]) -> Option<Vec3> {
    played.filter(|&played| played != Vec3::from_slice(own) || !played.is_normalized())?.try_normalize()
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
            own.custom.iter_mut().zip(&other.custom).for_each(|(own, other)| mix(&mut own.values, &other.values));
            own.color_sets
                .iter_mut()
                .zip(&other.color_sets)
                .for_each(|(own, other)| mix(own.as_flattened_mut(), other.as_flattened()));
        }
    }
}
