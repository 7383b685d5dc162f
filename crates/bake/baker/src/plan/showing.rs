//! When each part is shown in the baked clips, and which way out it is.

use std::collections::BTreeSet;

use vatforge_core::{Finding, Rule, excerpt};
use vatforge_deform::{Drawing, Side, Switch};
use vatforge_scene::{Part, Pose, Scene};

use crate::clips::PlannedClip;

/// A node whose volume is below this share of what it has at rest is flat or gone, and has no way out.
const FLAT: f64 = 1e-7;

/// What the baked clips do to each of a scene's nodes.
pub(super) struct Showing<'a> {
    scene: &'a Scene,
    clips: &'a [PlannedClip],
    pub is_ever_shown: Vec<bool>,
    is_ever_hidden: Vec<bool>,
    /// The determinant of each node in the static mesh's pose.
    rest: Vec<f64>,
    /// Whether a node is ever mirrored against that.
    is_ever_flipped: Vec<bool>,
    hiding_ancestors: Vec<Option<usize>>,
}

/// A pose from which nothing is hidden, shown or mirrored until the next.
struct State<'a> {
    clip: &'a PlannedClip,
    /// When it begins, in seconds from the clip's start.
    since: f64,
    pose: Pose,
}

/// Which of its two windings a part needs.
#[derive(Default)]
struct Windings {
    own: bool,
    reversed: bool,
    /// A clip and a time at which only some of its joints are mirrored.
    torn: Option<(String, f64)>,
}

impl<'a> Showing<'a> {
    /// Without clips, it goes by the rest pose.
    pub fn new(scene: &'a Scene, clips: &'a [PlannedClip]) -> Self {
        let none = vec![false; scene.nodes.len()];
        let mut showing = Self {
            scene,
            clips,
            is_ever_shown: none.clone(),
            is_ever_hidden: none.clone(),
            rest: scene.unhidden_rest_pose().world.iter().map(|world| world.matrix3.determinant()).collect(),
            is_ever_flipped: none,
            hiding_ancestors: scene.hiding_ancestors(),
        };
        let at_rest = clips.is_empty().then(|| scene.pose(None, 0.0));
        for pose in states(scene, clips).map(|state| state.pose).chain(at_rest) {
            for node in 0..scene.nodes.len() {
                showing.is_ever_shown[node] |= !pose.is_hidden(node);
                showing.is_ever_hidden[node] |= pose.is_hidden(node);
                showing.is_ever_flipped[node] |= showing.is_flipped(&pose, node) == Some(true);
            }
        }
        showing
    }

    /// Gives nothing for a node that is flat.
    fn is_flipped(&self, pose: &Pose, node: usize) -> Option<bool> {
        let share = pose.world[node].matrix3.determinant() / self.rest[node];
        (share.abs() > FLAT).then_some(share < 0.0)
    }

    /// A part that is never shown is only baked when the user asks for it, and is then always shown.
    fn switches(&self, part: &Part) -> bool {
        self.is_ever_shown[part.node] && self.is_ever_hidden[part.node]
    }

    /// How to draw some of the scene's parts, and a warning of those that cannot be kept right side out.
    pub fn drawings(&self, parts: &[usize]) -> (Vec<Drawing>, Option<Finding>) {
        let scene = self.scene;
        let any_flipped = self.is_ever_flipped.contains(&true);
        let carriers = |&part: &usize| {
            let carriers = if any_flipped { carriers(scene, &scene.parts[part]) } else { Vec::new() };
            if carriers.iter().any(|&node| self.is_ever_flipped[node]) { carriers } else { Vec::new() }
        };
        let carriers: Vec<Vec<usize>> = parts.iter().map(carriers).collect();
        let windings = self.windings(parts, &carriers);
        let (mut drawings, mut torn) = (Vec::new(), BTreeSet::new());
        for ((&part, carriers), windings) in parts.iter().zip(&carriers).zip(windings) {
            let own = &scene.parts[part];
            let visible = self.hiding_ancestors[own.node].filter(|_| self.switches(own));
            let drawing = |is_reversed, side: Option<Side>| Drawing {
                section: 0,
                part,
                switch: (visible.is_some() || side.is_some()).then_some(Switch { visible, side }),
                is_reversed,
            };
            if let Some((clip, time)) = windings.torn {
                torn.insert(format!(
                    "{} in clip {} at {time:.3} s",
                    excerpt(&scene.node_label(own.node)),
                    excerpt(&clip)
                ));
                drawings.push(drawing(false, None));
            } else if windings.own && windings.reversed {
                let node = carriers[0];
                let side = |is_reversed| Side { node, is_mirrored: (self.rest[node] < 0.0) != is_reversed };
                drawings.extend([false, true].map(|is_reversed| drawing(is_reversed, Some(side(is_reversed)))));
            } else {
                drawings.push(drawing(windings.reversed, None));
            }
        }
        let said = Vec::from_iter(torn.iter().take(6).map(String::as_str)).join("; ");
        let message = format!("only some of a skin's joints are mirrored, so a piece of it is inside out: {said}");
        let fix = "make that piece a mesh of its own, or mirror the whole skeleton";
        (drawings, (!torn.is_empty()).then(|| Finding::new(Rule::InsideOut, torn.len(), message, fix)))
    }

    /// `carriers` has the nodes that move each part, or none for a part that is never mirrored.
    fn windings(&self, parts: &[usize], carriers: &[Vec<usize>]) -> Vec<Windings> {
        let mut all: Vec<Windings> = parts.iter().map(|_| Windings::default()).collect();
        let clips = if carriers.iter().all(Vec::is_empty) { &[] } else { self.clips };
        for State { clip, since, pose } in states(self.scene, clips) {
            for ((&part, carriers), windings) in parts.iter().zip(carriers).zip(&mut all) {
                let part = &self.scene.parts[part];
                if self.switches(part) && pose.is_hidden(part.node) {
                    continue;
                }
                let has = |flipped| carriers.iter().any(|&node| self.is_flipped(&pose, node) == Some(flipped));
                let [own, reversed] = [false, true].map(has);
                windings.own |= own;
                windings.reversed |= reversed;
                if own && reversed {
                    windings.torn.get_or_insert_with(|| (clip.clip.name.clone(), since));
                }
            }
        }
        all
    }
}

/// The nodes that move a part's vertices, the one with the most weight first.
pub(super) fn carriers(scene: &Scene, part: &Part) -> Vec<usize> {
    let Some(skin) = part.skin.map(|skin| &scene.skins[skin]) else { return vec![part.node] };
    let mut weights = vec![0.0; skin.joints.len()];
    let influences = part.geometry.influences.lists().items();
    influences.iter().for_each(|influence| weights[influence.joint as usize] += f64::from(influence.weight));
    let mut used: Vec<usize> = (0..weights.len()).filter(|&joint| weights[joint] > 0.0).collect();
    used.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    used.into_iter().map(|joint| skin.joints[joint]).collect()
}

/// A pose from the middle of each stretch between two switches, and one from each clip's end.
fn states<'a>(scene: &'a Scene, clips: &'a [PlannedClip]) -> impl Iterator<Item = State<'a>> {
    clips.iter().flat_map(move |clip| {
        let (start, duration) = (clip.clip.source.start, clip.clip.duration);
        let switches = clip.animation.map(|animation| scene.switch_times(animation)).unwrap_or_default();
        let inside = switches.into_iter().map(|time| time - start).filter(|&time| time > 0.0 && time < duration);
        let times: Vec<f64> = [0.0].into_iter().chain(inside).chain([duration; 2]).collect();
        (1..times.len()).map(move |next| State {
            clip,
            since: times[next - 1],
            pose: clip.unedited_pose(scene, times[next - 1].midpoint(times[next])),
        })
    })
}
