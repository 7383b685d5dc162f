//! Poses a scene at one moment of an animation.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use crate::animation::Cursor;
use crate::{Pose, Property, Scene, Track, Transform, Trs};

/// A scale below this share of its largest keyed value is there to hide a part.
const HIDING_SCALE: f64 = 1e-2;

impl Transform {
    /// Turns a matrix into translation, rotation and scale, and says whether it could. One with shear stays.
    pub(crate) fn take_apart(&mut self) -> bool {
        let Self::Matrix(matrix) = *self else { return true };
        let trs = Trs::nearest(&matrix);
        let is_exact = Self::Trs(trs).matrix().abs_diff_eq(matrix, 1e-4 * trs.scale.abs().max_element());
        if is_exact {
            *self = Self::Trs(trs);
        }
        is_exact
    }

    /// Sets one property from a track. A matrix does not move.
    pub(crate) fn play(&mut self, property: Property, track: &Track, time: f64) {
        if let Self::Trs(trs) = self {
            trs.play(property, track, Cursor::new(&track.times, time));
        }
    }
}

impl Scene {
    /// Starts from the rest pose every time, so that no clip inherits from another.
    pub fn pose(&self, animation: Option<usize>, time: f64) -> Pose {
        let (world, morph_weights) = if self.has_constraints() {
            let (locals, morph_weights) = self.locals(animation, time);
            (self.world_transforms(&locals), morph_weights)
        } else {
            let mut locals = self.rest_matrices.clone();
            animation.inspect(|&index| self.motion(index).set_matrices(time, &mut locals));
            (self.in_world(locals), self.morph_weights(animation, time))
        };
        Pose { animation, time, world, morph_weights, hidden: self.hidden_nodes(animation, time), cache_seam: None }
    }

    /// Whether some cache of points or colours has frames of its own in an animation.
    pub fn has_cached_frames(&self, animation: usize) -> bool {
        let mut seen = HashSet::new();
        let geometries = || self.parts.iter().map(|part| &part.geometry);
        let mut points = geometries().filter_map(|geometry| Some(&geometry.cache.as_ref()?.cache));
        let mut colors = geometries().filter_map(|geometry| Some(&geometry.colors.as_ref()?.cache));
        points.any(|cache| seen.insert(Arc::as_ptr(cache).addr()) && !cache.key_times(animation).is_empty())
            || colors.any(|cache| seen.insert(Arc::as_ptr(cache).addr()) && !cache.key_times(animation).is_empty())
    }

    /// Each node's own transform, and its morph weights.
    pub(crate) fn locals(&self, animation: Option<usize>, time: f64) -> (Vec<Transform>, Vec<Vec<f64>>) {
        let mut locals = self.rest_transforms();
        animation.inspect(|&index| self.motion(index).set_transforms(time, &mut locals));
        self.apply_constraints(&mut locals);
        (locals, self.morph_weights(animation, time))
    }

    fn morph_weights(&self, animation: Option<usize>, time: f64) -> Vec<Vec<f64>> {
        let mut weights = self.rest_morph_weights();
        let Some(index) = animation else { return weights };
        for channel in self.motion(index).weight_channels.iter().map(|&own| &self.animations[index].channels[own]) {
            channel.track.sample(Property::Weights, time, &mut weights[channel.node]);
        }
        weights
    }

    /// The rest pose with nothing hidden, and with every node that is hidden by its scale brought to the size that it has when shown.
    pub fn unhidden_rest_pose(&self) -> Pose {
        let mut largest = vec![DVec3::ZERO; self.nodes.len()];
        let channels = self.animations.iter().flat_map(|animation| &animation.channels);
        for channel in channels.filter(|channel| channel.property == Property::Scale) {
            for key in channel.track.keys() {
                let (known, key) = (&mut largest[channel.node], glam::Vec3::from_slice(key).as_dvec3());
                *known = DVec3::select(key.abs().cmpgt(known.abs()), key, *known);
            }
        }
        let mut locals = self.rest_transforms();
        for (local, largest) in locals.iter_mut().zip(largest) {
            match local {
                Transform::Trs(trs) => {
                    let scale = DVec3::select(trs.scale.abs().cmplt(largest.abs() * HIDING_SCALE), largest, trs.scale);
                    trs.scale = DVec3::select(scale.abs().cmplt(DVec3::splat(1e-9)), DVec3::ONE, scale);
                }
                Transform::Matrix(matrix) if matrix.matrix3.determinant() == 0.0 => {
                    *matrix = DAffine3::from_translation(matrix.translation);
                }
                Transform::Matrix(_) => {}
            }
        }
        Pose {
            animation: None,
            time: 0.0,
            world: self.world_transforms(&locals),
            morph_weights: self.rest_morph_weights(),
            hidden: Vec::new(),
            cache_seam: None,
        }
    }

    fn rest_transforms(&self) -> Vec<Transform> {
        self.nodes.iter().map(|node| node.transform).collect()
    }

    fn rest_morph_weights(&self) -> Vec<Vec<f64>> {
        // Few nodes have any, and even an empty list takes time to clone.
        let own = |weights: &Vec<f64>| if weights.is_empty() { Vec::new() } else { weights.clone() };
        self.nodes.iter().map(|node| own(&node.morph_weights)).collect()
    }

    pub(crate) fn world_transforms(&self, locals: &[Transform]) -> Vec<DAffine3> {
        self.in_world(locals.iter().map(Transform::matrix).collect())
    }

    /// Turns each node's own transform into its transform in the world.
    fn in_world(&self, mut matrices: Vec<DAffine3>) -> Vec<DAffine3> {
        for &node in self.parents_first() {
            let above = self.nodes[node].parent.map_or(&self.root, |parent| &matrices[parent]);
            matrices[node] = *above * matrices[node];
        }
        matrices
    }
}
