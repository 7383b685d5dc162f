//! Finds the vertices that move alike: same position, influences, morph deltas and cache point.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::HashMap;
use foldhash::quality::FixedState;
use glam::{DAffine3, Vec3};
use vatforge_scene::{Influence, Part, Ragged, Scene};

use crate::hiding::Drawing;
use crate::rig::{Joint, Rig};
use crate::weld::sort_and_renumber;

/// One morph target's change to a position, a normal and a tangent.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Delta {
    pub morph: u32,
    pub vectors: [Vec3; 3],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CachePoint {
    pub cache: u32,
    pub point: u32,
}

/// A position with all that moves it. Points that differ only in their shading share one.
///
/// Joints and morphs are the [`Rig`]'s numbers, in rising order.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct ControlPoint<'a> {
    pub position: Vec3,
    pub influences: &'a [Influence],
    pub deltas: &'a [Delta],
    pub cached: Option<CachePoint>,
    pub section: u32,
}

impl ControlPoint<'_> {
    pub fn strongest_joint(&self) -> u32 {
        self.influences.iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).map_or(0, |influence| influence.joint)
    }

    /// The joint that alone moves it, if there is one.
    pub fn rigid_joint(&self) -> Option<u32> {
        match self.influences {
            [only] if self.deltas.is_empty() && self.cached.is_none() => Some(only.joint),
            _ => None,
        }
    }

    fn fingerprint(&self) -> u64 {
        // Adding zero makes -0 and 0 alike.
        let bits = |vector: Vec3| (vector + Vec3::ZERO).to_array().map(f32::to_bits);
        let mut hasher = FixedState::default().build_hasher();
        (bits(self.position), self.cached, self.section).hash(&mut hasher);
        self.influences.iter().for_each(|influence| (influence.joint, influence.weight.to_bits()).hash(&mut hasher));
        self.deltas.iter().for_each(|delta| (delta.morph, delta.vectors.map(bits)).hash(&mut hasher));
        hasher.finish()
    }
}

#[derive(Debug, Default)]
pub(crate) struct ControlPoints {
    positions: Vec<Vec3>,
    influences: Ragged<Influence>,
    deltas: Ragged<Delta>,
    cached: Vec<Option<CachePoint>>,
    sections: Vec<u32>,
    numbers: HashMap<u64, u32>,
}

impl ControlPoints {
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    #[inline]
    pub fn get(&self, control_point: u32) -> ControlPoint<'_> {
        let index = control_point as usize;
        ControlPoint {
            position: self.positions[index],
            influences: &self.influences[index],
            deltas: &self.deltas[index],
            cached: self.cached[index],
            section: self.sections[index],
        }
    }

    /// Gives each one's place when they are in order of section, then of joints, then of number.
    pub fn ranks_by_joints(&self) -> Vec<u32> {
        let mut keys: Vec<(u32, &[Influence])> = self.sections.iter().copied().zip(self.influences.iter()).collect();
        let joint = |influence: &Influence| influence.joint;
        sort_and_renumber(&mut keys, |a, b| {
            a.0.cmp(&b.0).then_with(|| a.1.iter().map(joint).cmp(b.1.iter().map(joint)))
        })
    }

    /// Gives the control point of each vertex that a triangle uses. `kinds` says whose deltas count: position, normal, tangent.
    pub fn add_part(&mut self, scene: &Scene, drawing: &Drawing, kinds: [bool; 3], rig: &mut Rig) -> Vec<u32> {
        let part = &scene.parts[drawing.part];
        let switch = drawing.switch.map(|switch| rig.add_switch(switch));
        let geometry = &part.geometry;
        let mut is_used = vec![false; geometry.vertices.positions.len()];
        geometry.triangles.as_flattened().iter().for_each(|&vertex| is_used[vertex as usize] = true);
        let deltas = deltas_by_vertex(part, kinds, rig);
        let cache = geometry.cache.as_ref().map(|binding| (rig.add_cache(&binding.cache), &binding.points));
        let mut joints = HashMap::default();
        let mut influences = Vec::new();
        let add_vertex = |(vertex, is_used): (usize, bool)| {
            if !is_used {
                return u32::MAX;
            }
            influences.clear();
            let own = if part.skin.is_some() { &geometry.influences.lists()[vertex] } else { &WHOLE };
            for &Influence { joint, weight } in own {
                let joint = *joints.entry(joint).or_insert_with(|| rig.add_joint(joint_of(scene, part, joint, switch)));
                add_influence(&mut influences, Influence { joint, weight });
            }
            self.add(ControlPoint {
                position: geometry.vertices.positions[vertex].into(),
                influences: &influences,
                deltas: &deltas[vertex],
                cached: cache.map(|(cache, points)| CachePoint { cache, point: points[vertex] }),
                section: drawing.section,
            })
        };
        is_used.into_iter().enumerate().map(add_vertex).collect()
    }

    fn add(&mut self, control_point: ControlPoint<'_>) -> u32 {
        let next = self.len() as u32;
        let known = *self.numbers.entry(control_point.fingerprint()).or_insert(next);
        if known != next && self.get(known) == control_point {
            return known;
        }
        self.positions.push(control_point.position);
        self.influences.push(control_point.influences.iter().copied());
        self.deltas.push(control_point.deltas.iter().copied());
        self.cached.push(control_point.cached);
        self.sections.push(control_point.section);
        next
    }
}

const WHOLE: [Influence; 1] = [Influence { joint: 0, weight: 1.0 }];

fn joint_of(scene: &Scene, part: &Part, joint: u32, switch: Option<u32>) -> Joint {
    match part.skin.map(|skin| &scene.skins[skin]) {
        Some(skin) => {
            Joint { node: skin.joints[joint as usize], inverse_bind: skin.inverse_binds[joint as usize], switch }
        }
        None => Joint { node: part.node, inverse_bind: DAffine3::IDENTITY, switch },
    }
}

fn add_influence(sorted: &mut Vec<Influence>, influence: Influence) {
    match sorted.binary_search_by_key(&influence.joint, |known| known.joint) {
        Ok(place) => sorted[place].weight += influence.weight,
        Err(place) => sorted.insert(place, influence),
    }
}

fn deltas_by_vertex(part: &Part, kinds: [bool; 3], rig: &mut Rig) -> Ragged<Delta> {
    let mut targets: Vec<_> = (part.geometry.morphs.iter().enumerate())
        .map(|(target, deltas)| (rig.add_morph(part.node, target), deltas))
        .collect();
    targets.sort_by_key(|target| target.0);
    let mut pairs = Vec::new();
    for (morph, deltas) in targets {
        for delta in deltas {
            let all = [delta.position, delta.normal, delta.tangent];
            let vectors = std::array::from_fn(|kind| if kinds[kind] { all[kind].into() } else { Vec3::ZERO });
            if vectors != [Vec3::ZERO; 3] {
                pairs.push((delta.vertex, Delta { morph, vectors }));
            }
        }
    }
    Ragged::grouped(part.geometry.vertices.positions.len(), pairs)
}
