//! Finds a humanoid's limbs and head by the names of its joints.

use std::collections::HashMap;

use super::role::{FINGER_JOINTS, FINGERS, Part, Role, Roles, Side};
use super::words::{self, Word};
use crate::library::body::Body;
use crate::library::names::without_namespace;
use crate::library::rig::Rig;

/// The joints that have each word, parents first.
pub(super) struct Named<'a> {
    rig: &'a Rig<'a>,
    body: &'a Body,
    nodes: HashMap<(Option<Side>, Word), Vec<usize>>,
}

/// Two joints whose names fit one role equally well.
#[derive(Debug, Clone, Copy)]
pub(super) struct Tie {
    pub role: Role,
    pub nodes: [usize; 2],
}

impl<'a> Named<'a> {
    pub fn new(rig: &'a Rig, body: &'a Body) -> Self {
        let joints = rig.scene.parents_first().iter().copied().filter(|&node| rig.may_be_joint(node));
        let mut joints: Vec<usize> = joints.collect();
        // A Rigify export may hold the controls too, which have the plainest names but move no vertex.
        if joints.iter().filter(|&&node| is_rigify(rig, node)).count() >= 8 {
            joints.retain(|&node| is_rigify(rig, node));
        }
        let names: Vec<&str> = joints.iter().map(|&node| rig.name(node)).collect();
        let mut nodes: HashMap<_, Vec<usize>> = HashMap::new();
        for (node, word) in joints.into_iter().zip(words::read_all(&names)) {
            word.into_iter().for_each(|word| nodes.entry(word).or_default().push(node));
        }
        Self { rig, body, nodes }
    }

    pub fn with(&self, side: Option<Side>, word: Word) -> &[usize] {
        self.nodes.get(&(side, word)).map_or(&[], Vec::as_slice)
    }

    pub fn roles(&self) -> (Roles, Vec<Tie>) {
        let mut candidates = vec![
            (Role::Hips, [self.with(None, Word::Hip), self.with(None, Word::Pelvis)].concat()),
            (Role::Head, self.with(None, Word::Head).to_vec()),
        ];
        let mut roles = Roles::new();
        for side in Side::BOTH {
            let limb = |(part, word): (Part, Word)| (Role::Limb(side, part), self.with(Some(side), word).to_vec());
            candidates.extend(self.meanings(side).into_iter().map(limb));
            for finger in 0..FINGERS.len() {
                let joints = self.with(Some(side), Word::Finger(finger)).iter().take(FINGER_JOINTS).enumerate();
                roles.extend(joints.map(|(joint, &node)| (Role::Limb(side, Part::Finger(finger, joint)), node)));
            }
        }
        let mut ties = Vec::new();
        for (role, nodes) in candidates {
            let best = self.best(&nodes);
            roles.extend(best.first().map(|&node| (role, node)));
            ties.extend(best.first_chunk().map(|&nodes| Tie { role, nodes }));
        }
        (roles, ties)
    }

    /// The word that stands for each part in this rig, which depends on the other words that it has.
    fn meanings(&self, side: Side) -> Vec<(Part, Word)> {
        let first = |words: &[Word]| words.iter().copied().find(|&word| !self.with(Some(side), word).is_empty());
        let unless = |taken: Option<Word>, words: &[Word]| first(words).filter(|&word| Some(word) != taken);
        let arm = first(&[Word::UpperArm, Word::Shoulder]);
        let has_shin = first(&[Word::Shin]).is_some();
        let thigh =
            first(&if has_shin { [Word::Thigh, Word::Leg, Word::Hip] } else { [Word::Thigh, Word::Hip, Word::Leg] });
        let foot = first(&[Word::Ankle, Word::Foot]);
        let meanings = [
            (Part::Shoulder, unless(arm, &[Word::Collar, Word::Shoulder])),
            (Part::UpperArm, arm),
            (Part::LowerArm, first(&[Word::Forearm])),
            (Part::Hand, first(&[Word::Wrist, Word::Hand])),
            (Part::UpperLeg, thigh),
            (Part::LowerLeg, unless(thigh, &[Word::Shin, Word::Leg])),
            (Part::Foot, foot),
            (Part::Toes, unless(foot, &[Word::Toe, Word::Foot])),
        ];
        meanings.into_iter().filter_map(|(part, word)| Some((part, word?))).collect()
    }

    /// Of a chain with one word, such as a thigh and its twist joint, the top is meant. One that moves vertices comes next.
    fn best(&self, nodes: &[usize]) -> Vec<usize> {
        let rig = self.rig;
        let continues = |node: usize, other: usize| {
            // Rigify's `DEF-thigh.L.001` continues `DEF-thigh.L`, even in an export that has no hierarchy.
            let is_numbered = rig.name(node).strip_prefix(rig.name(other)).is_some_and(|rest| rest.starts_with('.'));
            rig.is_under(node, other) || is_numbered && is_rigify(rig, node)
        };
        let mut tops: Vec<usize> = nodes.iter().copied().take(MOST_NAMESAKES).collect();
        tops.retain(|&node| !nodes.iter().take(MOST_NAMESAKES).any(|&other| continues(node, other)));
        if tops.iter().any(|&node| self.body.has_flesh[node]) {
            tops.retain(|&node| self.body.has_flesh[node]);
        }
        tops
    }
}

/// A file with more joints of one word than this is ambiguous anyway.
const MOST_NAMESAKES: usize = 64;

fn is_rigify(rig: &Rig, node: usize) -> bool {
    without_namespace(rig.name(node)).starts_with("DEF")
}
