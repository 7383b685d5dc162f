//! Rewrites a library's node tracks for the model.
//!
//! With `before` for the unbound nodes and the change of frame between a node and its anchor, the model's local matrix is
//! `before * the twin's local matrix * the node's frame`. Where that is linear in the twin's keys they are converted one
//! by one, which keeps every curve exact. Otherwise it is sampled.

use std::collections::{BTreeSet, HashMap};

use glam::{DAffine3, DQuat, DVec3, Vec3, Vec4};
use vatforge_core::Result;

use super::binding::{Binding, Link};
use super::fit::{Fit, Frame};
use super::rig::Rig;
use super::sampling;
use crate::{Animation, Channel, Interpolation, Property, Track, Transform, Trs, limits};

/// Sampling fills the gaps between sparse keys at this rate.
const RATE: f32 = 120.0;
const MAX_SAMPLES: usize = 20_000_000;
const SAMPLES: &str = "samples of a node in the clips";
/// The tolerance is relative to a matrix's size.
const TOLERANCE: f64 = 1e-4;

/// Maps a library node to a track for each of [`Property::OF_TRANSFORM`].
type Tracks<'a> = HashMap<usize, [Option<&'a Track>; 3]>;

pub(super) struct Transfer<'a> {
    binding: &'a Binding<'a>,
    fit: &'a Fit,
    /// Model nodes that would need shear to follow their twins.
    pub sheared: BTreeSet<usize>,
    samples: usize,
}

impl<'a> Transfer<'a> {
    pub fn new(binding: &'a Binding, fit: &'a Fit) -> Self {
        Self { binding, fit, sheared: BTreeSet::new(), samples: 0 }
    }

    pub fn channels(&mut self, clip: &Animation) -> Result<Vec<Channel>> {
        let mut tracks = Tracks::new();
        for channel in &clip.channels {
            if let Some(slot) = Property::OF_TRANSFORM.iter().position(|&property| property == channel.property) {
                tracks.entry(channel.node).or_default()[slot] = Some(&channel.track);
            }
        }
        let mut channels = Vec::new();
        for link in &self.binding.links {
            let converted = Property::OF_TRANSFORM.into_iter().zip(self.node_tracks(link, &tracks, clip)?);
            let node = link.nodes.model;
            channels.extend(converted.filter_map(|(property, track)| Some(Channel { node, property, track: track? })));
        }
        Ok(channels)
    }

    fn charge(&mut self, samples: usize) -> Result<()> {
        self.samples = self.samples.saturating_add(samples);
        limits::check(self.samples, MAX_SAMPLES, SAMPLES)
    }

    fn node_tracks(&mut self, link: &Link, tracks: &Tracks, clip: &Animation) -> Result<[Option<Track>; 3]> {
        let (model, library) = (self.binding.model, self.binding.library);
        let ours = between(model, link.nodes.model, link.anchor.map(|anchor| anchor.model));
        let mut theirs = between(library, link.nodes.library, link.anchor.map(|anchor| anchor.library));
        self.charge(1 + ours.len() + theirs.len())?;
        let change = match link.anchor {
            Some(anchor) => self.fit.frames[anchor.model].matrix().inverse(),
            None => {
                model.scene.root.inverse()
                    * DAffine3::from_translation(self.fit.shift)
                    * self.fit.world.matrix()
                    * library.scene.root
            }
        };
        let unbound = product(model, &ours, &Tracks::new(), 0.0).inverse();
        if !unbound.is_finite() {
            // The model hides this node under a scale of zero.
            return Ok([None, None, None]);
        }
        let (outer, frame) = (unbound * change, self.fit.frames[link.nodes.model]);

        let before = outer * product(library, &theirs, tracks, clip.start);
        let holds_still = !tracks_of(&theirs, tracks).any(Track::moves);
        let own = tracks.get(&link.nodes.library).copied().unwrap_or_default();
        if holds_still && let Some(converted) = self.convert(link, own, &before, clip.start as f32) {
            return Ok(converted);
        }
        theirs.push(link.nodes.library);
        let check =
            |samples: usize| limits::check(self.samples.saturating_add(samples * theirs.len()), MAX_SAMPLES, SAMPLES);
        let (times, interpolation) =
            sampling::times(&tracks_of(&theirs, tracks).collect::<Vec<_>>(), clip, RATE, check)?;
        self.charge(times.len() * theirs.len())?;
        let matrices =
            times.iter().map(|&time| outer * product(library, &theirs, tracks, time.into()) * frame.matrix());
        let poses: Vec<Trs> = matrices.map(|matrix| self.decompose(&matrix, link.nodes.model)).collect();
        Ok(Property::OF_TRANSFORM.map(|property| {
            let values = poses.iter().flat_map(|pose| pose.components(property)).map(|value| value as f32);
            Some(Track::compact(interpolation, times.clone(), values.collect()))
        }))
    }

    /// Gives nothing unless the scales on either side are uniform, and so commute with the rotations.
    fn convert(
        &self,
        link: &Link,
        own: [Option<&Track>; 3],
        before: &DAffine3,
        start: f32,
    ) -> Option<[Option<Track>; 3]> {
        let frame = self.fit.frames[link.nodes.model];
        let outer = as_frame(before)?;
        let rest = as_trs(self.binding.library.scene.nodes[link.nodes.library].transform)?;
        let is_even = |key: &[f32]| is_uniform(Vec3::from_slice(key).as_dvec3());
        let stays_even = own[2].map_or(is_uniform(rest.scale), |track| track.values.chunks(3).all(is_even));
        if frame.rotation != DQuat::IDENTITY && !stays_even {
            return None;
        }
        // As in an engine, a joint whose position the clip does not key keeps the length of the model's own bone.
        let is_on_bone = link.anchor.is_some_and(|anchor| self.binding.model.is_joint[anchor.model]);
        Some(std::array::from_fn(|slot| {
            let property = Property::OF_TRANSFORM[slot];
            if own[slot].is_none() && property == Property::Translation && is_on_bone {
                return None;
            }
            let held = || Track {
                interpolation: Interpolation::Linear,
                times: [start].into(),
                values: rest.components(property).map(|value| value as f32).collect(),
            };
            Some(convert_keys(own[slot].cloned().unwrap_or_else(held), property, outer, before.translation, frame))
        }))
    }

    fn decompose(&mut self, matrix: &DAffine3, node: usize) -> Trs {
        let pose = Trs::nearest(matrix);
        if !Transform::Trs(pose).matrix().abs_diff_eq(*matrix, 10.0 * TOLERANCE * pose.scale.abs().max_element()) {
            self.sheared.insert(node);
        }
        pose
    }
}

/// The nodes under `anchor` and above `node`, from the top down.
fn between(rig: &Rig, node: usize, anchor: Option<usize>) -> Vec<usize> {
    let mut nodes: Vec<usize> = rig.ancestors(node).take_while(|&up| Some(up) != anchor).collect();
    nodes.reverse();
    nodes
}

fn tracks_of<'t>(nodes: &[usize], tracks: &Tracks<'t>) -> impl Iterator<Item = &'t Track> {
    nodes.iter().filter_map(|node| tracks.get(node)).flatten().flatten().copied()
}

fn product(rig: &Rig, nodes: &[usize], tracks: &Tracks, time: f64) -> DAffine3 {
    nodes.iter().fold(DAffine3::IDENTITY, |above, node| {
        let mut local = rig.scene.nodes[*node].transform;
        for (property, track) in Property::OF_TRANSFORM.into_iter().zip(tracks.get(node).copied().unwrap_or_default()) {
            track.inspect(|track| local.play(property, track, time));
        }
        above * local.matrix()
    })
}

fn convert_keys(track: Track, property: Property, outer: Frame, shift: DVec3, frame: Frame) -> Track {
    let (width, per_key) = (track.width(), track.values_per_key());
    let rows = track.values.chunks(width).enumerate().flat_map(|(row, values)| {
        let mut padded = [0.0; 4];
        padded[..width].copy_from_slice(values);
        let value = Vec4::from(padded).as_dvec4();
        // A spline's tangents are directions, which a shift does not change.
        let shift = if row % per_key == per_key / 2 { shift } else { DVec3::ZERO };
        let converted = Trs {
            translation: outer.rotation * value.truncate() * outer.scale + shift,
            rotation: outer.rotation * DQuat::from_vec4(value) * frame.rotation,
            scale: value.truncate() * outer.scale * frame.scale,
        };
        converted.components(property).map(|value| value as f32)
    });
    Track { values: rows.collect(), ..track.clone() }
}

fn is_uniform(scale: DVec3) -> bool {
    scale.max_element() - scale.min_element() <= TOLERANCE * scale.abs().max_element()
}

/// Splits a transform into translation, rotation and scale, which fails for a matrix with shear.
fn as_trs(transform: Transform) -> Option<Trs> {
    match transform {
        Transform::Trs(trs) => Some(trs),
        Transform::Matrix(matrix) => Some(Trs::nearest(&matrix))
            .filter(|&trs| Transform::Trs(trs).matrix().abs_diff_eq(matrix, TOLERANCE * trs.scale.abs().max_element())),
    }
}

fn as_frame(matrix: &DAffine3) -> Option<Frame> {
    let trs = as_trs(Transform::Matrix(*matrix)).filter(|trs| is_uniform(trs.scale))?;
    Some(Frame { rotation: trs.rotation, scale: trs.scale.element_sum() / 3.0 })
}
