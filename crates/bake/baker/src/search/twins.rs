//! Finds the clips that have the same frames, so that they can share them.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use vatforge_core::{Hasher, Result};

use super::clip_search::has_caches;
use crate::clips::PlannedClip;
use crate::plan::Plan;

/// How many of a clip's frames a hash takes in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Depth {
    MiddleFrame,
    AllFrames,
}

/// Remembers the hashes of poses, by clip and frame count.
#[derive(Default)]
pub(super) struct Twins(Mutex<HashMap<(usize, u32, Depth), String>>);

impl Twins {
    /// Names, for each clip, the first clip that has the same frames.
    pub fn owners(&self, plan: &Plan<'_>, counts: &[u32]) -> Result<Vec<usize>> {
        let mut hashes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut owners = firsts(counts.iter());
        // Each step poses only the clips that the one before could not tell from all others.
        for depth in [Depth::MiddleFrame, Depth::AllFrames] {
            let key = |clip: usize| (clip, counts[clip], depth);
            let mut alike = vec![0; owners.len()];
            owners.iter().for_each(|&owner| alike[owner] += 1);
            let is_wanted = |&clip: &usize| alike[owners[clip]] > 1 && !hashes.contains_key(&key(clip));
            let wanted: Vec<usize> = (0..owners.len()).filter(is_wanted).collect();
            let hash_of = |(): &mut (), job: usize| {
                let planned = plan.timeline.clips[wanted[job]].with_frame_count(counts[wanted[job]]);
                let middle = planned.clip.frame_count / 2;
                let frames =
                    if depth == Depth::AllFrames { 0..planned.clip.stored_frames() } else { middle..middle + 1 };
                Ok((key(wanted[job]), hash(plan, &planned, frames)))
            };
            hashes.extend(plan.workers.run("comparing clips", wanted.len(), || (), hash_of)?);
            owners = firsts(owners.iter().enumerate().map(|(clip, owner)| (owner, hashes.get(&key(clip)))));
        }
        Ok(owners)
    }
}

/// For each key, the place of the first that equals it.
fn firsts<K: Eq + std::hash::Hash>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut known = HashMap::new();
    keys.enumerate().map(|(place, key)| *known.entry(key).or_insert(place)).collect()
}

/// Takes in every node, not only the joints, because sockets are stored by frame too.
fn hash(plan: &Plan<'_>, planned: &PlannedClip, frames: std::ops::Range<u32>) -> String {
    let (mut hasher, mut bytes) = (Hasher::default(), Vec::new());
    for pose in frames.map(|k| planned.frame_pose(plan.model.scene, k)) {
        // A cache's points are not in the pose, so only the very same moment counts as equal.
        let moment = [pose.animation.map_or(-1.0, |index| index as f64), pose.time];
        let values = (pose.world.iter().flat_map(|matrix| matrix.to_cols_array()))
            .chain(pose.morph_weights.iter().flatten().copied())
            .map(|value| f64::from(value as f32 + 0.0))
            .chain(moment.into_iter().filter(|_| has_caches(plan)));
        bytes.clear();
        values.for_each(|value| bytes.extend(value.to_le_bytes()));
        hasher.update(&bytes);
    }
    hasher.finish()
}
