//! Animation channels, including those that reach a node through KHR_animation_pointer.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use vatforge_core::{Context, Error, Result, excerpt};
use vatforge_gltf::Document;
use vatforge_gltf::json::{self, Whole};

use super::Dropped;
use super::targets::{self, Target};
use crate::columns::{Column, side_by_side};
use crate::validate::check_track;
use crate::{Animation, Channel, Interpolation, Property, SceneData, Track, Unbaked};

/// Fills in the scene's animations, and what they move that cannot be played.
pub(super) fn read(document: &Document, scene: &mut SceneData, dropped: &mut Dropped) -> Result<()> {
    let mut reader = Reader { document, scene, dropped, decoded: HashMap::new() };
    for (index, source) in document.root.animations.iter().enumerate() {
        let animation = reader.animation(index, source).at(format_args!("animations[{index}]"))?;
        reader.scene.animations.push(animation);
    }
    Ok(())
}

struct Reader<'a> {
    document: &'a Document<'a>,
    scene: &'a mut SceneData,
    dropped: &'a mut Dropped,
    /// Channels share accessors, key times above all.
    decoded: HashMap<(Whole, usize), Arc<[f32]>>,
}

/// What one animation's channels have given so far.
#[derive(Default)]
struct Found {
    channels: Vec<Channel>,
    /// By node and then by morph target, the tracks of weights that are keyed one by one.
    single_weights: BTreeMap<usize, BTreeMap<usize, Track>>,
    node_times: Vec<Arc<[f32]>>,
    other_times: Vec<Arc<[f32]>>,
}

impl Reader<'_> {
    fn animation(&mut self, index: usize, source: &json::Animation) -> Result<Animation> {
        let mut found = Found::default();
        for (number, channel) in source.channels.iter().enumerate() {
            self.channel(source, channel, &mut found).at(format_args!("channels[{number}]"))?;
        }
        let Found { mut channels, single_weights, node_times, other_times } = found;
        for (node, singles) in single_weights {
            self.join_weights(node, &singles, &mut channels).at(format_args!("weights of nodes[{node}]"))?;
        }
        let tracks = if node_times.is_empty() { other_times } else { node_times };
        let start = tracks.iter().filter_map(|times| times.first().copied()).reduce(f32::min).unwrap_or(0.0);
        let end = tracks.iter().filter_map(|times| times.last().copied()).fold(start, f32::max);
        let name = source.name.clone().unwrap_or_default();
        Ok(Animation { name, start: start.into(), end: end.into(), channels, index, ..Animation::default() })
    }

    fn channel(&mut self, source: &json::Animation, channel: &json::Channel, found: &mut Found) -> Result<()> {
        let sampler = channel.sampler.pick(&source.samplers, "samplers")?;
        let times = self.floats(sampler.input, 1).at("input")?;
        match targets::resolve(&self.document.root, &channel.target)? {
            Target::Nodes { nodes, property, morph } => {
                found.node_times.push(times.clone());
                for node in nodes {
                    if !self.can_animate(node, property, morph) {
                        continue;
                    }
                    let track = self.track(sampler, property, times.clone())?;
                    match morph {
                        Some(morph) => _ = found.single_weights.entry(node).or_default().insert(morph, track),
                        None => found.channels.push(Channel { node, property, track }),
                    }
                }
                return Ok(());
            }
            Target::Material(name) => _ = self.dropped.material_properties.insert(name),
            Target::Inert => self.dropped.inert_channels += 1,
            Target::Unknown { node, name } => {
                let cause = format!("a channel animates {}, which vatforge does not know", excerpt(&name));
                self.cannot_play(node, cause, "export it as keys of translation, rotation, scale or morph weights");
            }
        }
        found.other_times.push(times);
        Ok(())
    }

    fn cannot_play(&mut self, node: Option<usize>, cause: String, remedy: &'static str) {
        let animation = Some(self.scene.animations.len());
        self.scene.unbaked.push(Unbaked { node, animation, cause, remedy });
    }

    fn can_animate(&mut self, node: usize, property: Property, morph: Option<usize>) -> bool {
        let own = &mut self.scene.nodes[node];
        if property == Property::Weights {
            return morph.unwrap_or(0) < own.morph_weights.len();
        }
        // glTF forbids a matrix on a node that is animated, but viewers play such files by taking it apart.
        if !property.is_of_transform() || own.transform.take_apart() {
            return true;
        }
        let cause = "keys move a node whose matrix has shear, which glTF does not allow".into();
        self.cannot_play(Some(node), cause, "export node transforms as translation, rotation and scale");
        false
    }

    /// Makes one track of a node's weights, in which those that are keyed one by one replace the others.
    fn join_weights(&self, node: usize, singles: &BTreeMap<usize, Track>, channels: &mut Vec<Channel>) -> Result<()> {
        let rest = &self.scene.nodes[node].morph_weights;
        let whole = channels.extract_if(.., |it| it.node == node && it.property == Property::Weights).last();
        singles.values().try_for_each(|track| check_track(track, 1))?;
        whole.iter().try_for_each(|channel| check_track(&channel.track, rest.len()))?;
        let column = |morph: usize| match (singles.get(&morph), &whole) {
            (Some(track), _) => Column::Of(track, 0),
            (None, Some(channel)) => Column::Of(&channel.track, morph),
            (None, None) => Column::Constant(rest[morph] as f32),
        };
        let track = side_by_side(&(0..rest.len()).map(column).collect::<Vec<_>>())?;
        self.document.charge(4 * track.values.len() as u64)?;
        channels.push(Channel { node, property: Property::Weights, track });
        Ok(())
    }

    fn track(&mut self, sampler: &json::Sampler, property: Property, times: Arc<[f32]>) -> Result<Track> {
        let interpolation = match sampler.interpolation.as_deref() {
            None | Some("LINEAR") => Interpolation::Linear,
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::CubicSpline,
            Some(other) => return Err(Error::malformed(format!("{} is not an interpolation", excerpt(other)))),
        };
        let width = match property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Weights | Property::Visibility => 1,
        };
        let values = self.floats(sampler.output, width).at("output")?;
        // Sharing costs no memory, but every channel is scanned, so it still counts against the file.
        self.document.charge((values.len() / 4 + size_of::<Channel>()) as u64)?;
        let track = Track { interpolation, times, values };
        if property != Property::Visibility {
            return Ok(track);
        }
        // Whatever the sampler says, a switch has nothing between its keys.
        check_track(&track, 1)?;
        self.document.charge(4 * track.times.len() as u64)?;
        let values = track.keys().map(|key| f32::from(key != [0.0])).collect();
        Ok(Track { interpolation: Interpolation::Step, values, ..track })
    }

    fn floats(&mut self, accessor: Whole, width: usize) -> Result<Arc<[f32]>> {
        if let Some(values) = self.decoded.get(&(accessor, width)) {
            return Ok(values.clone());
        }
        let values: Arc<[f32]> = self.document.floats(accessor, width)?.into();
        self.decoded.insert((accessor, width), values.clone());
        Ok(values)
    }
}
