//! The one place where a scene's indices, lengths and magnitudes are checked, whichever reader made it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use glam::DAffine3;
use vatforge_core::{Context, Error, Result, excerpt};

use crate::constraint::order_constraints;
use crate::limits::{self, check_magnitude};
use crate::motion::Motion;
use crate::{
    Animation, Casting, Channel, Faulty, Geometry, Interpolation, Part, Property, Ragged, SceneData, Track, Transform,
};

/// A [`SceneData`] whose every index is in range and whose nodes form a forest.
#[derive(Debug, Clone)]
pub struct Scene {
    data: SceneData,
    parents_first: Vec<usize>,
    constrained_nodes: Vec<usize>,
    can_hide: bool,
    /// Each node's own transform at rest.
    pub(crate) rest_matrices: Vec<DAffine3>,
    /// For each animation, from when it is first posed.
    motions: Vec<OnceLock<Motion>>,
    /// It is there when the scene is a member of a cast, or a whole one.
    pub casting: Option<Arc<Casting>>,
}

impl Deref for Scene {
    type Target = SceneData;

    fn deref(&self) -> &SceneData {
        &self.data
    }
}

impl Scene {
    pub fn new(mut data: SceneData) -> Result<Self> {
        check_totals(&data)?;
        check_nodes(&data)?;
        data.simulation.iter().try_for_each(|simulation| simulation.validate())?;
        let parents_first = order_nodes(&data)?;
        for (index, skin) in data.skins.iter().enumerate() {
            if skin.joints.iter().any(|&joint| joint >= data.nodes.len())
                || skin.inverse_binds.len() != skin.joints.len()
            {
                return Err(Error::malformed("its joints do not match the nodes").at(format_args!("skins[{index}]")));
            }
        }
        set_faulty_parts_aside(&mut data)?;
        for animation in &data.animations {
            check_animation(&data, animation).at(format_args!(
                "animations[{}] {}",
                animation.index,
                excerpt(&animation.name)
            ))?;
        }
        let named = data.faulty.iter().map(|one| one.node).chain(data.unbaked.iter().filter_map(|one| one.node));
        expect(named.max().is_none_or(|node| node < data.nodes.len()), "a fault names a node that does not exist")?;
        let mut channels = data.animations.iter().flat_map(|animation| &animation.channels);
        let can_hide =
            data.nodes.iter().any(|node| node.is_hidden) || channels.any(|it| it.property == Property::Visibility);
        Ok(Self {
            constrained_nodes: order_constraints(&data)?,
            rest_matrices: data.nodes.iter().map(|node| node.transform.matrix()).collect(),
            motions: vec![OnceLock::new(); data.animations.len()],
            can_hide,
            data,
            parents_first,
            casting: None,
        })
    }

    /// Gives the data up so that it can be changed. [`Self::new`] checks the result.
    pub fn into_data(self) -> SceneData {
        self.data
    }

    /// Every node, each after its parent.
    pub fn parents_first(&self) -> &[usize] {
        &self.parents_first
    }

    /// The nodes that have a constraint, each after those that it follows.
    pub(crate) fn constrained_nodes(&self) -> &[usize] {
        &self.constrained_nodes
    }

    pub(crate) fn motion(&self, animation: usize) -> &Motion {
        self.motions[animation].get_or_init(|| Motion::new(&self.nodes, &self.animations[animation]))
    }

    /// Whether any node is ever hidden.
    pub(crate) fn can_hide(&self) -> bool {
        self.can_hide
    }
}

/// The fault of one mesh waits until that mesh is chosen, unless there is no other to choose.
fn set_faulty_parts_aside(data: &mut SceneData) -> Result<()> {
    let (mut verdicts, mut faults) = (HashMap::new(), BTreeMap::new());
    for part in &data.parts {
        expect(part.node < data.nodes.len(), "a mesh is on a node that does not exist")?;
        let verdict = verdicts.entry(Arc::as_ptr(&part.geometry)).or_insert_with(|| check_geometry(&part.geometry));
        if let Err(error) = verdict.clone().and_then(|()| check_part(data, part)) {
            faults.entry(part.node).or_insert_with(|| error.at(node_place(data, part.node)));
        }
    }
    data.parts.retain(|part| !faults.contains_key(&part.node));
    if let Some(first) = faults.first_entry().filter(|_| data.parts.is_empty()) {
        return Err(first.remove());
    }
    data.faulty.extend(faults.into_iter().map(|(node, error)| Faulty { node, error }));
    Ok(())
}

fn expect(holds: bool, cause: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::malformed(cause)) }
}

fn node_place(data: &SceneData, node: usize) -> String {
    format!("nodes[{node}] {}", excerpt(&data.nodes[node].name))
}

fn widened(values: &[f32]) -> impl Iterator<Item = f64> {
    values.iter().map(|&value| f64::from(value))
}

fn check_totals(data: &SceneData) -> Result<()> {
    let total = |count: fn(&Geometry) -> usize| data.parts.iter().map(|part| count(&part.geometry)).sum();
    limits::check(data.nodes.len(), limits::NODES, "nodes")?;
    limits::check(data.parts.len(), limits::PARTS, "mesh parts")?;
    limits::check(total(|geometry| geometry.morphs.len()), limits::PARTS, "morph targets")?;
    limits::check(total(|geometry| geometry.vertices.positions.len()), limits::VERTICES, "vertices")?;
    limits::check(total(|geometry| geometry.triangles.len()), limits::TRIANGLES, "triangles")?;
    let entries = total(|geometry| geometry.influences.lists().items().len() + geometry.morphs.items().len());
    limits::check(entries, limits::DEFORMER_ENTRIES, "skin weights and morph deltas")
}

fn check_nodes(data: &SceneData) -> Result<()> {
    for (index, node) in data.nodes.iter().enumerate() {
        let rotation = match node.transform {
            Transform::Trs(trs) => trs.rotation.to_array(),
            Transform::Matrix(_) => [0.0; 4],
        };
        expect(node.parent.is_none_or(|parent| parent < data.nodes.len()), "its parent does not exist")
            .and_then(|()| {
                check_magnitude(rotation.into_iter().chain(node.transform.matrix().to_cols_array()), "its transform")
            })
            .and_then(|()| check_magnitude(node.morph_weights.iter().copied(), "a morph weight"))
            .map_err(|error| error.at(node_place(data, index)))?;
    }
    Ok(())
}

fn order_nodes(data: &SceneData) -> Result<Vec<usize>> {
    let links = data.nodes.iter().enumerate().filter_map(|(index, node)| Some((node.parent? as u32, index)));
    let children = Ragged::grouped(data.nodes.len(), links.collect());
    let mut order: Vec<usize> = (0..data.nodes.len()).filter(|&node| data.nodes[node].parent.is_none()).collect();
    let mut next = 0;
    while let Some(&node) = order.get(next) {
        order.extend(&children[node]);
        next += 1;
    }
    if order.len() == data.nodes.len() {
        return Ok(order);
    }
    // An unreached node is in a cycle or under one; walking up from it ends inside.
    let reached: HashSet<usize> = order.into_iter().collect();
    let unreached = (0..data.nodes.len()).find(|node| !reached.contains(node)).unwrap_or(0);
    let in_cycle = (0..data.nodes.len()).fold(unreached, |node, _| data.nodes[node].parent.unwrap_or(node));
    Err(Error::malformed("the node is its own ancestor, so the hierarchy has a cycle").at(node_place(data, in_cycle)))
}

fn check_geometry(geometry: &Geometry) -> Result<()> {
    let vertices = &geometry.vertices;
    let count = vertices.positions.len();
    let optional = [vertices.normals.len(), vertices.tangents.len(), geometry.influences.lists().len()];
    let mut sets = vertices.uv_sets.iter().map(Vec::len).chain(vertices.color_sets.iter().map(Vec::len));
    let lengths_agree =
        optional.iter().all(|&length| length == 0 || length == count) && sets.all(|length| length == count);
    expect(lengths_agree, "its attributes differ in length")?;
    expect(!geometry.triangles.is_empty(), "it has no triangles")?;
    expect(
        geometry.triangles.as_flattened().iter().all(|&index| (index as usize) < count),
        "a vertex index is out of range",
    )?;

    check_magnitude(widened(vertices.positions.as_flattened()), "a position")?;
    check_magnitude(widened(vertices.normals.as_flattened()), "a normal")?;
    check_magnitude(widened(vertices.tangents.as_flattened()), "a tangent")?;
    let sets = vertices
        .uv_sets
        .iter()
        .map(|set| set.as_flattened())
        .chain(vertices.color_sets.iter().map(|set| set.as_flattened()));
    expect(sets.flatten().all(|value| value.is_finite()), "a UV or colour is not a finite number")?;
    for delta in geometry.morphs.items() {
        expect((delta.vertex as usize) < count, "a morph target moves a vertex that does not exist")?;
        check_magnitude(widened([delta.position, delta.normal, delta.tangent].as_flattened()), "a morph target")?;
    }

    let influences = geometry.influences.lists();
    expect(influences.items().iter().all(|influence| influence.weight.is_finite()), "a weight is not a finite number")?;
    limits::check(influences.iter().map(<[_]>::len).max().unwrap_or(0), limits::INFLUENCES, "joints on one vertex")?;
    if let Some(binding) = &geometry.colors {
        let in_range = binding.entries.iter().all(|&entry| (entry as usize) < binding.cache.color_count());
        expect(binding.entries.len() == count && in_range, "its changing colours do not match its vertices")?;
    }
    geometry.cache.as_ref().map_or(Ok(()), |binding| {
        let in_range = binding.points.iter().all(|&point| (point as usize) < binding.cache.point_count());
        expect(binding.points.len() == count && in_range, "its cache does not match its vertices")
    })
}

fn check_part(data: &SceneData, part: &Part) -> Result<()> {
    expect(
        part.material.is_none_or(|material| material < data.appearance.materials.len()),
        "its material does not exist",
    )?;
    expect(part.geometry.morphs.len() <= data.nodes[part.node].morph_weights.len(), "a morph target has no weight")?;
    let Some(skin) = part.skin else { return Ok(()) };
    let joints = data.skins.get(skin).ok_or_else(|| Error::malformed("its skin does not exist"))?.joints.len();
    expect(!part.geometry.influences.lists().is_empty(), "it has a skin but no weights")?;
    for (vertex, influences) in part.geometry.influences.lists().iter().enumerate() {
        if let Some(far) = influences.iter().find(|influence| influence.joint as usize >= joints) {
            let cause =
                format!("vertex {vertex} is weighted to joint {}, but skins[{skin}] has {joints} joints", far.joint);
            return Err(Error::new(cause, "bind the mesh to its skeleton again, and export both together"));
        }
    }
    Ok(())
}

fn check_animation(data: &SceneData, animation: &Animation) -> Result<()> {
    expect(
        animation.start.is_finite() && animation.end.is_finite() && animation.start <= animation.end,
        "it ends before it starts",
    )?;
    animation.channels.iter().try_for_each(|channel| {
        expect(channel.node < data.nodes.len(), "it animates a node that does not exist")?;
        check_channel(data, channel)
            .map_err(|error| error.at(format_args!("{:?} of {}", channel.property, node_place(data, channel.node))))
    })
}

fn check_channel(data: &SceneData, channel: &Channel) -> Result<()> {
    let width = match channel.property {
        Property::Translation | Property::Scale => 3,
        Property::Rotation => 4,
        Property::Weights => data.nodes[channel.node].morph_weights.len(),
        Property::Visibility => 1,
    };
    let is_stepped = channel.track.interpolation == Interpolation::Step;
    expect(is_stepped || channel.property != Property::Visibility, "its keys are not steps")?;
    check_track(&channel.track, width)
}

pub(crate) fn check_track(track: &Track, width: usize) -> Result<()> {
    expect(!track.times.is_empty(), "it has no keys")?;
    check_magnitude(widened(&track.times), "a key time")?;
    if let Some(key) = track.times.windows(2).position(|pair| pair[1] < pair[0]) {
        let (before, after) = (track.times[key], track.times[key + 1]);
        return Err(Error::malformed(format!(
            "key times must increase, but key {} goes back from {before} s to {after} s",
            key + 1
        )));
    }
    let (keys, found) = (track.times.len(), track.values.len());
    let needed = keys * track.values_per_key() * width;
    if found != needed {
        return Err(Error::malformed(format!("{keys} keys need {needed} output numbers, but there are {found}")));
    }
    check_magnitude(widened(&track.values), "a key")
}
