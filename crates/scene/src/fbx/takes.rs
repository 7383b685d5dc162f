//! Each take as an animation: ufbx evaluates layers, pivots and Euler angles, and the results become tracks.

use std::sync::Arc;

use glam::DVec3;
use ufbx::AnimCurve;
use vatforge_core::{Context, Result, excerpt};
use vatforge_fbx::convert::{index, vector};

use super::curves::Curves;
use super::deformers::Deformers;
use super::drivers::{Drivers, note_differences};
use super::dropped::Dropped;
use super::hierarchy::trs;
use super::hierarchy::{Hierarchy, SCALING, same_scale, scale_source, special_parent};
use super::key_times::{KeyTimes, Sampler, Span, runs_on, window};
use super::shapes::Shapes;
use super::visibility::Visibility;
use crate::{Animation, Channel, Property, SceneData, Track, Trs};

/// All that a take can move or hide.
pub(super) struct Rig<'a> {
    pub fbx: &'a ufbx::Scene,
    pub hierarchy: &'a Hierarchy<'a>,
    pub visibility: &'a Visibility<'a>,
    pub deformers: &'a Deformers<'a>,
}

impl Rig<'_> {
    pub fn add_animations(
        &self,
        takes: &[Curves],
        sampler: &mut Sampler,
        scene: &mut SceneData,
        dropped: &mut Dropped,
    ) -> Result<()> {
        let Self { fbx, hierarchy, visibility, deformers } = *self;
        let drivers = Drivers::new(fbx, sampler, dropped)?;
        for (number, curves) in takes.iter().enumerate() {
            let name = curves.stack.element.name.to_string();
            sampler.charge(fbx.materials.len() + fbx.textures.len())?;
            note_differences(fbx, curves, dropped);
            let Some(span) = curves.span(deformers.cached) else {
                dropped.empty_takes.insert(name);
                continue;
            };
            let mut take =
                Take { fbx, hierarchy, anim: curves.anim(), curves, span, steady_scales: vec![None; fbx.nodes.len()] };
            let mut sample = || {
                let mut channels = take.channels(deformers, sampler)?;
                channels.extend(visibility.channels(curves, span, sampler, dropped)?);
                let unbaked = drivers.unbaked(curves, scene.animations.len(), sampler)?;
                scene.unbaked.extend(deformers.unbaked(number, scene.animations.len(), unbaked, sampler)?);
                Ok(channels)
            };
            let channels = Result::at(sample(), format_args!("take {}", excerpt(&name)))?;
            let (start, end) = span;
            scene.animations.push(Animation { name, start, end, channels, index: number, ..Animation::default() });
        }
        if let Some((start, end)) = deformers.cached.filter(|_| takes.is_empty()) {
            scene.animations.push(Animation { start, end, ..Animation::default() });
        }
        Ok(())
    }
}

struct Take<'a> {
    fbx: &'a ufbx::Scene,
    hierarchy: &'a Hierarchy<'a>,
    anim: &'a ufbx::Anim,
    curves: &'a Curves<'a>,
    span: Span,
    /// Per node so far, the scale that it hands down, unless that changes during the take.
    steady_scales: Vec<Option<DVec3>>,
}

impl<'a> Take<'a> {
    fn channels(&mut self, deformers: &Deformers, sampler: &mut Sampler) -> Result<Vec<Channel>> {
        let mut channels = Vec::new();
        for node in &self.fbx.nodes {
            self.steady_scales[index(node)] = self.steady_scale(node);
            self.sample_node(node, sampler, &mut channels)?;
        }
        for (node, shapes) in &deformers.shapes {
            let track = self.sample_weights(shapes, sampler)?;
            channels.extend(track.map(|track| Channel { node: *node, property: Property::Weights, track }));
        }
        Ok(channels)
    }

    fn scale_curves(&self, node: &ufbx::Node) -> impl Iterator<Item = &'a AnimCurve> {
        self.curves.on(&node.element, |property| property == SCALING)
    }

    fn steady_scale(&self, node: &ufbx::Node) -> Option<DVec3> {
        let is_steady = |curve: &AnimCurve| {
            let keys = window(curve, self.span);
            !runs_on(curve, self.span) && keys.iter().all(|key| same_scale(key.value, keys[0].value))
        };
        let inherited = scale_source(node).map_or(Some(DVec3::ONE), |source| self.steady_scales[index(source)])?;
        let own = || vector(node.evaluate_transform(self.anim, self.span.0).scale);
        self.scale_curves(node)
            .all(|curve| is_steady(curve) && self.curves.shared.is_empty())
            .then(|| own() * inherited)
    }

    /// A node, and those that it takes its scale from, for as long as that scale changes.
    fn changing_scales<'n>(&self, node: Option<&'n ufbx::Node>) -> impl Iterator<Item = &'n ufbx::Node> {
        std::iter::successors(node, |node| scale_source(node))
            .take_while(|node| self.steady_scales[index(node)].is_none())
    }

    fn full_scale(&self, node: &ufbx::Node, time: f64) -> DVec3 {
        let mut scale = DVec3::ONE;
        for link in std::iter::successors(Some(node), |node| scale_source(node)) {
            match self.steady_scales[index(link)] {
                Some(steady) => return scale * steady,
                None => scale *= vector(link.evaluate_transform(self.anim, time).scale),
            }
        }
        scale
    }

    fn sample_node(&self, node: &ufbx::Node, sampler: &mut Sampler, channels: &mut Vec<Channel>) -> Result<()> {
        let is_keyed = self.curves.poses(&node.element);
        if !is_keyed && special_parent(node).is_none() {
            return Ok(());
        }
        let ancestors: Vec<_> = self.changing_scales(special_parent(node)).collect();
        let curves: Vec<_> = (self.curves.on(&node.element, |_| true))
            .chain(ancestors.iter().flat_map(|ancestor| self.scale_curves(ancestor)))
            .chain(self.curves.shared.iter().copied())
            .collect();
        let keys = sampler.times(&curves, self.span, 1 + ancestors.len())?;
        let at = |&time: &f64| {
            let local = trs(node.evaluate_transform(self.anim, time));
            self.hierarchy.plain(node, local, |ancestor| self.full_scale(ancestor, time))
        };
        let (helper, own): (Vec<_>, Vec<_>) = keys.times.iter().map(at).unzip();

        let is_moved = self.curves.on(&node.element, |property| property == "Lcl Translation").next().is_some();
        let (helper_rest, own_rest) = self.hierarchy.rest(node);
        channels.extend(transform_channels(index(node), &keys, &own, own_rest, is_moved));
        if let Some((index, rest)) = helper_rest {
            let poses: Vec<Trs> = helper.into_iter().flatten().map(|(_, pose)| pose).collect();
            channels.extend(transform_channels(index, &keys, &poses, rest, is_moved));
        }
        Ok(())
    }

    fn sample_weights(&self, shapes: &Shapes, sampler: &mut Sampler) -> Result<Option<Track>> {
        sampler.charge(shapes.len())?;
        let mut curves: Vec<_> = shapes.elements().flat_map(|element| self.curves.on(element, |_| true)).collect();
        if !shapes.elements().any(|element| self.curves.poses(element)) {
            return Ok(None);
        }
        curves.extend(&self.curves.shared);
        let keys = sampler.times(&curves, self.span, shapes.len())?;
        let weights = |&time: &f64| shapes.weights(|channel| channel.evaluate_blend_weight(self.anim, time));
        Ok(Some(track(&keys, keys.times.iter().flat_map(weights))))
    }
}

/// Leaves out what stays at rest, except a keyed translation: to a clip library, an unkeyed one means "the model's own".
fn transform_channels(node: usize, keys: &KeyTimes, poses: &[Trs], rest: Trs, is_moved: bool) -> Vec<Channel> {
    let channel = |property| {
        let rest: Vec<f32> = rest.components(property).map(|value| value as f32).collect();
        let track = track(keys, poses.iter().flat_map(|pose| pose.components(property)));
        let matters = *track.values != rest || (is_moved && property == Property::Translation);
        matters.then_some(Channel { node, property, track })
    };
    Property::OF_TRANSFORM.into_iter().filter_map(channel).collect()
}

fn track(keys: &KeyTimes, values: impl Iterator<Item = f64>) -> Track {
    let times: Arc<[f32]> = keys.times.iter().map(|&time| time as f32).collect();
    Track::compact(keys.interpolation, times, values.map(|value| value as f32).collect())
}
