//! Each take as an animation: ufbx evaluates layers, pivots and Euler angles, and the results become tracks.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DVec3;
use ufbx::{AnimCurve, AnimStack, ElementType};
use vatforge_core::{Context, Result, excerpt};
use vatforge_fbx::convert::{index, vector};

use super::dropped::Dropped;
use super::hierarchy::trs;
use super::hierarchy::{Hierarchy, SCALING, same_scale, scale_source, special_parent};
use super::key_times::{KeyTimes, Sampler, Span, hull, keyed_span, reach, runs_on, window};
use super::meshes::Deformers;
use super::shapes::Shapes;
use crate::{Animation, Channel, Property, Track, Trs};

pub(super) fn read(
    fbx: &ufbx::Scene,
    hierarchy: &Hierarchy,
    deformers: &Deformers,
    dropped: &mut Dropped,
) -> Result<Vec<Animation>> {
    let mut sampler = Sampler::new(fbx);
    let mut animations = Vec::new();
    for (number, stack) in fbx.anim_stacks.iter().enumerate() {
        let name = stack.element.name.to_string();
        sampler.charge(fbx.nodes.len() + stack.layers.iter().map(|layer| layer.anim_props.len()).sum::<usize>())?;
        let curves = Curves::of(stack, dropped);
        let Some(span) = curves.span(stack, deformers.cached) else {
            dropped.empty_takes.insert(name);
            continue;
        };
        let mut take = Take::new(fbx, hierarchy, stack, curves, span);
        let channels = take.channels(deformers, &mut sampler).at(format_args!("take {}", excerpt(&name)))?;
        animations.push(Animation {
            name,
            start: span.0,
            end: span.1,
            channels,
            index: number,
            ..Animation::default()
        });
    }
    if let Some((start, end)) = deformers.cached.filter(|_| fbx.anim_stacks.is_empty()) {
        animations.push(Animation { start, end, ..Animation::default() });
    }
    Ok(animations)
}

/// The curves of one take that can move a vertex.
#[derive(Default)]
struct Curves<'a> {
    /// By element id, with the name of the property that each sets.
    keyed: HashMap<u32, Vec<(&'a str, &'a ufbx::AnimValue)>>,
    /// Layer weights, which move everything.
    shared: Vec<&'a AnimCurve>,
}

impl<'a> Curves<'a> {
    fn of(stack: &'a AnimStack, dropped: &mut Dropped) -> Self {
        let mut curves = Self::default();
        for keyed in stack.layers.iter().flat_map(|layer| &layer.anim_props) {
            let (element, property) = (&*keyed.element, &*keyed.prop_name);
            let poses = match element.type_ {
                ElementType::Node => ["Translation", "Rotation", "Scaling"].iter().any(|word| property.contains(word)),
                ElementType::BlendChannel | ElementType::Mesh => true,
                _ => false,
            };
            if poses {
                curves.keyed.entry(element.element_id).or_default().push((property, &keyed.anim_value));
            } else if element.type_ == ElementType::AnimLayer {
                curves.shared.extend(curves_in(&keyed.anim_value));
            } else if property == "Visibility" && curves_in(&keyed.anim_value).any(|it| it.min_value != it.max_value) {
                dropped.animated_visibility.insert(element.name.to_string());
            }
        }
        curves
    }

    fn on(&self, element: &ufbx::Element, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = &'a AnimCurve> {
        let keyed = self.keyed.get(&element.element_id).into_iter().flatten();
        keyed.filter(move |(property, _)| wanted(property)).flat_map(|(_, value)| curves_in(value))
    }

    /// From the first key to the last, within the take's own range: takes may be ranges of the same curves.
    fn span(&self, stack: &AnimStack, cached: Option<Span>) -> Option<Span> {
        let covered = |measure: fn(&AnimCurve) -> Option<Span>| {
            let curves = self.keyed.values().flatten().flat_map(|(_, value)| curves_in(value));
            curves.filter_map(measure).chain(cached).reduce(hull)
        };
        let reach = covered(reach)?;
        let within = (reach.0.max(stack.time_begin), reach.1.min(stack.time_end));
        if within.0 < within.1 { Some(within) } else { covered(keyed_span) }
    }
}

fn curves_in(value: &ufbx::AnimValue) -> impl Iterator<Item = &AnimCurve> {
    value.curves.iter().flatten().map(|curve| &**curve)
}

struct Take<'a> {
    fbx: &'a ufbx::Scene,
    hierarchy: &'a Hierarchy<'a>,
    anim: &'a ufbx::Anim,
    curves: Curves<'a>,
    span: Span,
    /// Per node so far, the scale that it hands down, unless that changes during the take.
    steady_scales: Vec<Option<DVec3>>,
}

impl<'a> Take<'a> {
    fn new(
        fbx: &'a ufbx::Scene,
        hierarchy: &'a Hierarchy,
        stack: &'a AnimStack,
        curves: Curves<'a>,
        span: Span,
    ) -> Self {
        Self { fbx, hierarchy, anim: &stack.anim, curves, span, steady_scales: vec![None; fbx.nodes.len()] }
    }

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
        let is_keyed = self.curves.keyed.contains_key(&node.element.element_id);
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
        if !shapes.elements().any(|element| self.curves.keyed.contains_key(&element.element_id)) {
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
