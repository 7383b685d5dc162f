//! The nodes of a stage or of one prototype, with their keys and with what they draw.

use std::rc::Rc;
use std::sync::Arc;

use glam::DAffine3;
use vatforge_core::Result;

use super::clock::{Clock, Span};
use super::colors::Tint;
use super::motion::{Motion, Placement};
use super::visibility::Visibility;
use crate::{Channel, Faulty, Interpolation, Node, Property, Skin, Track, Transform, Trs, Unbaked, Undrawn, limits};

/// The numbers in all the tracks of a tree, which is 2 GB of them.
const MOST_KEYED_NUMBERS: usize = 500_000_000;

pub(super) struct Tree {
    pub clock: Clock,
    /// Each comes after its parent, unless it is a joint.
    pub nodes: Vec<Node>,
    /// When each node's own keys, or those of its mesh, change something.
    pub spans: Vec<Option<Span>>,
    pub channels: Vec<Channel>,
    pub drawn: Vec<Drawn>,
    pub undrawn: Vec<Undrawn>,
    pub faulty: Vec<Faulty>,
    pub unbaked: Vec<Unbaked>,
    keyed_numbers: usize,
}

#[derive(Clone)]
pub(super) struct Drawn {
    pub node: usize,
    /// Its place among the stage's meshes, which copies share.
    pub mesh: usize,
    pub vertices: usize,
    pub skin: Option<Skin>,
    /// What applies before a skin of dual quaternions.
    pub dual_bind: Option<DAffine3>,
    /// The colour that an instancer gives this copy.
    pub tint: Option<Rc<Tint>>,
}

impl Tree {
    pub fn new(clock: Clock) -> Self {
        let (nodes, spans, channels) = Default::default();
        let (drawn, undrawn, faulty, unbaked) = Default::default();
        Self { clock, nodes, spans, channels, drawn, undrawn, faulty, unbaked, keyed_numbers: 0 }
    }

    pub fn add_node(&mut self, name: &str, parent: Option<usize>, transform: Transform) -> usize {
        self.nodes.push(Node { name: name.to_owned(), parent, transform, ..Node::default() });
        self.spans.push(None);
        self.nodes.len() - 1
    }

    /// Shear that changes takes two nodes, of which this gives the lower.
    pub fn add_placed(&mut self, name: &str, parent: Option<usize>, placement: &Placement) -> Result<usize> {
        let motion = match placement {
            Placement::Still(matrix) => return Ok(self.add_node(name, parent, Transform::Matrix(*matrix))),
            Placement::Moving(motion) if !motion.has_shear() => return self.add_moving(name, parent, motion),
            Placement::Moving(motion) => motion,
        };
        let outer = self.add_moving(&format!("{name} shear"), parent, motion)?;
        let rest = Trs { rotation: motion.inner_turns[0], ..Trs::default() };
        let node = self.add_node(name, Some(outer), Transform::Trs(rest));
        let turns = motion.inner_turns.iter().flat_map(|turn| turn.as_quat().to_array());
        self.add_track(node, Property::Rotation, self.clock.track_times(&motion.times), turns.collect())?;
        Ok(node)
    }

    fn add_moving(&mut self, name: &str, parent: Option<usize>, motion: &Motion) -> Result<usize> {
        let node = self.add_node(name, parent, Transform::Trs(motion.poses[0]));
        let times = self.clock.track_times(&motion.times);
        for property in Property::OF_TRANSFORM {
            let values = motion.poses.iter().flat_map(|pose| pose.components(property)).map(|part| part as f32);
            self.add_track(node, property, times.clone(), values.collect())?;
        }
        self.cover(node, Span::of(&motion.times));
        Ok(node)
    }

    pub fn add_track(&mut self, node: usize, property: Property, times: Arc<[f32]>, values: Vec<f32>) -> Result<()> {
        let interpolation = if property == Property::Visibility { Interpolation::Step } else { Interpolation::Linear };
        let track = Track::compact(interpolation, times, values);
        self.keyed_numbers += track.values.len();
        self.channels.push(Channel { node, property, track });
        self.check_room(0)
    }

    /// Refuses tracks of so many more numbers, before they are made.
    pub fn check_room(&self, numbers: usize) -> Result<()> {
        limits::check(self.keyed_numbers.saturating_add(numbers), MOST_KEYED_NUMBERS, "keyed numbers")
    }

    pub fn cover(&mut self, node: usize, span: Option<Span>) {
        self.spans[node] = Span::hull([self.spans[node], span]);
    }

    pub fn set_visibility(&mut self, node: usize, visibility: &Visibility) -> Result<()> {
        let start = self.clock.range.filter(|_| visibility.span(self.clock).is_some()).map(|range| range.start);
        self.nodes[node].is_hidden = start.map_or(visibility.starts_hidden, |start| visibility.is_hidden_at(start));
        let Some(first) = visibility.switches.first() else { return Ok(()) };
        let times = [&[first - self.clock.frame()], &visibility.switches[..]].concat();
        let values = (0..times.len()).map(|key| f32::from(visibility.starts_hidden == (key % 2 == 1)));
        self.add_track(node, Property::Visibility, self.clock.track_times(&times), values.collect())
    }

    /// Adds a copy of another tree below a node.
    pub fn graft(&mut self, other: &Self, parent: usize, tint: Option<&Rc<Tint>>) {
        let base = self.nodes.len();
        let copy = |node: &Node| Node { parent: Some(node.parent.map_or(parent, |own| base + own)), ..node.clone() };
        self.nodes.extend(other.nodes.iter().map(copy));
        self.spans.extend(&other.spans);
        self.channels.extend(other.channels.iter().map(|it| Channel { node: base + it.node, ..it.clone() }));
        self.undrawn.extend(other.undrawn.iter().map(|it| Undrawn { node: base + it.node, ..it.clone() }));
        self.faulty.extend(other.faulty.iter().map(|it| Faulty { node: base + it.node, ..it.clone() }));
        self.unbaked
            .extend(other.unbaked.iter().map(|it| Unbaked { node: it.node.map(|node| base + node), ..it.clone() }));
        for mut drawn in other.drawn.iter().cloned() {
            drawn.node += base;
            drawn.skin.iter_mut().flat_map(|skin| &mut skin.joints).for_each(|joint| *joint += base);
            drawn.tint = drawn.tint.or(tint.cloned());
            self.drawn.push(drawn);
        }
    }

    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// When anything that is drawn changes. Cameras, lights and hidden meshes do not lengthen the clip.
    pub fn span(&self) -> Option<Span> {
        let mut stays_hidden: Vec<bool> = self.nodes.iter().map(|node| node.is_hidden).collect();
        let switched = self.channels.iter().filter(|channel| channel.property == Property::Visibility);
        switched.for_each(|channel| stays_hidden[channel.node] = false);
        let is_seen = |drawn: &&Drawn| !self.lineage(drawn.node).any(|node| stays_hidden[node]);
        let of_all = || Span::hull(self.spans.iter().copied()).filter(|_| self.drawn.is_empty());
        self.span_of(self.drawn.iter().filter(is_seen)).or_else(|| self.span_of(self.drawn.iter())).or_else(of_all)
    }

    fn span_of<'a>(&self, drawn: impl Iterator<Item = &'a Drawn>) -> Option<Span> {
        let mut is_used = vec![false; self.nodes.len()];
        for drawn in drawn {
            for &lowest in drawn.skin.iter().flat_map(|skin| &skin.joints).chain([&drawn.node]) {
                self.lineage(lowest).any(|node| std::mem::replace(&mut is_used[node], true));
            }
        }
        Span::hull(self.spans.iter().zip(is_used).map(|(span, is_used)| span.filter(|_| is_used)))
    }
}
