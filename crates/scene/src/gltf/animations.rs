//! Animation channels, including those that reach a node through KHR_animation_pointer.

use std::collections::HashMap;
use std::sync::Arc;

use vatforge_core::{Context, Error, Result, excerpt};
use vatforge_gltf::Document;
use vatforge_gltf::json::{self, ChannelTarget, Whole};

use super::Dropped;
use crate::{Animation, Channel, Interpolation, Node, Property, Track, Transform};

pub(super) fn read(document: &Document, nodes: &[Node], dropped: &mut Dropped) -> Result<Vec<Animation>> {
    let mut reader = Reader { document, nodes, dropped, decoded: HashMap::new() };
    let animations = document.root.animations.iter().enumerate();
    animations.map(|(index, source)| reader.animation(index, source).at(format_args!("animations[{index}]"))).collect()
}

struct Reader<'a> {
    document: &'a Document<'a>,
    nodes: &'a [Node],
    dropped: &'a mut Dropped,
    /// Channels share accessors, key times above all.
    decoded: HashMap<(Whole, usize), Arc<[f32]>>,
}

impl Reader<'_> {
    fn animation(&mut self, index: usize, source: &json::Animation) -> Result<Animation> {
        let (mut channels, mut node_times, mut other_times) = (Vec::new(), Vec::new(), Vec::new());
        for (number, channel) in source.channels.iter().enumerate() {
            let mut read = || {
                let sampler = channel.sampler.pick(&source.samplers, "samplers")?;
                let times = self.floats(sampler.input, 1).at("input")?;
                let Some((node, property)) = self.target(&channel.target)? else {
                    self.dropped.foreign_channels += 1;
                    other_times.push(times);
                    return Ok(());
                };
                node_times.push(times.clone());
                if self.can_animate(node, property) {
                    channels.push(Channel { node, property, track: self.track(sampler, property, times)? });
                }
                Ok(())
            };
            read().at(format_args!("channels[{number}]"))?;
        }
        let tracks = if node_times.is_empty() { other_times } else { node_times };
        let start = tracks.iter().filter_map(|times| times.first().copied()).reduce(f32::min).unwrap_or(0.0);
        let end = tracks.iter().filter_map(|times| times.last().copied()).fold(start, f32::max);
        let name = source.name.clone().unwrap_or_default();
        Ok(Animation { name, start: start.into(), end: end.into(), channels, index, ..Animation::default() })
    }

    /// Gives nothing for a channel that animates something other than a node's pose.
    fn target(&self, target: &ChannelTarget) -> Result<Option<(usize, Property)>> {
        let pointer =
            target.extensions.get("KHR_animation_pointer").and_then(|extension| extension["pointer"].as_str());
        let (node, path) =
            match (target.node, pointer.and_then(|pointer| pointer.strip_prefix("/nodes/")?.split_once('/'))) {
                (_, Some((node, path))) => (Whole(node.parse().unwrap_or(usize::MAX)), path),
                (Some(node), None) => (node, target.path.as_str()),
                (None, None) => return Ok(None),
            };
        let property = match path {
            "translation" => Property::Translation,
            "rotation" => Property::Rotation,
            "scale" => Property::Scale,
            "weights" => Property::Weights,
            _ if !target.extensions.is_empty() => return Ok(None),
            _ => return Err(Error::malformed(format!("{} is not a path that can be animated", excerpt(path)))),
        };
        Ok(Some((node.index_in(self.nodes, "nodes")?, property)))
    }

    fn can_animate(&mut self, node: usize, property: Property) -> bool {
        if property == Property::Weights {
            return !self.nodes[node].morph_weights.is_empty();
        }
        let is_matrix = matches!(self.nodes[node].transform, Transform::Matrix(_));
        self.dropped.matrix_channels += usize::from(is_matrix);
        !is_matrix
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
        self.document.charge((values.len() / 4) as u64)?;
        Ok(Track { interpolation, times, values })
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
