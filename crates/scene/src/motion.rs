//! An animation's transform tracks, sorted once so that a pose works only on what moves. A search takes many thousands.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::DAffine3;

use crate::animation::Cursor;
use crate::{Animation, Node, Property, Track, Transform, Trs};

#[derive(Debug, Clone, Default)]
pub(crate) struct Motion {
    /// The nodes whose tracks never change, each with its transform and that transform's matrix.
    held: Vec<(usize, Trs, DAffine3)>,
    moving: Vec<Mover>,
    /// The different lists of key times. Most files have one or two for all tracks, and each is searched once.
    clocks: Vec<Arc<[f32]>>,
    /// The channels that hold morph weights.
    pub weight_channels: Vec<usize>,
}

#[derive(Debug, Clone)]
struct Mover {
    node: usize,
    /// It has the properties that do not move.
    held: Trs,
    /// Translation, rotation and scale, each after the number of its clock.
    tracks: [Option<(usize, Track)>; 3],
}

impl Motion {
    pub fn new(nodes: &[Node], animation: &Animation) -> Self {
        let mut motion = Self::default();
        let mut keyed = BTreeMap::<usize, [Option<&Track>; 3]>::new();
        for (index, channel) in animation.channels.iter().enumerate() {
            match Property::OF_TRANSFORM.iter().position(|&property| property == channel.property) {
                Some(slot) => keyed.entry(channel.node).or_default()[slot] = Some(&channel.track),
                None if channel.property == Property::Weights => motion.weight_channels.push(index),
                None => {}
            }
        }
        let (mut by_address, mut by_times) = (HashMap::new(), HashMap::<Vec<u32>, usize>::new());
        let mut clock_of = |times: &Arc<[f32]>| {
            *by_address.entry(Arc::as_ptr(times).addr()).or_insert_with(|| {
                *by_times.entry(times.iter().map(|time| time.to_bits()).collect()).or_insert_with(|| {
                    motion.clocks.push(times.clone());
                    motion.clocks.len() - 1
                })
            })
        };
        for (node, keyed) in keyed {
            let Transform::Trs(mut held) = nodes[node].transform else { continue };
            let mut tracks = [None, None, None];
            for ((property, track), slot) in Property::OF_TRANSFORM.into_iter().zip(keyed).zip(&mut tracks) {
                match track {
                    Some(track) if track.moves() => *slot = Some((clock_of(&track.times), track.clone())),
                    Some(track) => held.play(property, track, Cursor::new(&track.times[..1], 0.0)),
                    None => {}
                }
            }
            if tracks.iter().any(Option::is_some) {
                motion.moving.push(Mover { node, held, tracks });
            } else {
                motion.held.push((node, held, held.matrix()));
            }
        }
        motion
    }

    /// Replaces the transforms of the nodes that are keyed.
    pub fn set_transforms(&self, time: f64, locals: &mut [Transform]) {
        self.held.iter().for_each(|&(node, trs, _)| locals[node] = Transform::Trs(trs));
        self.play(time, |node, trs| locals[node] = Transform::Trs(trs));
    }

    /// The same for their matrices.
    pub fn set_matrices(&self, time: f64, locals: &mut [DAffine3]) {
        self.held.iter().for_each(|&(node, _, matrix)| locals[node] = matrix);
        self.play(time, |node, trs| locals[node] = trs.matrix());
    }

    fn play(&self, time: f64, mut set: impl FnMut(usize, Trs)) {
        let cursors: Vec<Cursor> = self.clocks.iter().map(|times| Cursor::new(times, time)).collect();
        for Mover { node, held, tracks: [translation, rotation, scale] } in &self.moving {
            let mut trs = *held;
            if let Some((clock, track)) = translation {
                trs.translation = track.vector(cursors[*clock]);
            }
            if let Some((clock, track)) = rotation {
                trs.rotation = track.rotation(cursors[*clock]);
            }
            if let Some((clock, track)) = scale {
                trs.scale = track.vector(cursors[*clock]);
            }
            set(*node, trs);
        }
    }
}

impl Trs {
    /// Sets one property from a track.
    pub(crate) fn play(&mut self, property: Property, track: &Track, cursor: Cursor) {
        match property {
            Property::Translation => self.translation = track.vector(cursor),
            Property::Rotation => self.rotation = track.rotation(cursor),
            Property::Scale => self.scale = track.vector(cursor),
            Property::Weights | Property::Visibility => {}
        }
    }
}
