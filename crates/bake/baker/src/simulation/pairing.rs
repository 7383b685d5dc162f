//! Tells which particles of two moments are the same.

use std::collections::HashMap;

use vatforge_scene::simulation::Snapshot;

/// For each particle of the later moment, its place in the earlier one if it was alive then.
pub(super) fn pair(earlier: &Snapshot, later: &Snapshot) -> Vec<Option<u32>> {
    let mut pairs: Vec<Option<u32>> = if later.ids.starts_with(&earlier.ids) {
        (0..later.ids.len() as u32).map(|place| (place < earlier.ids.len() as u32).then_some(place)).collect()
    } else {
        by_ids(&earlier.ids, &later.ids)
    };
    if !earlier.ages.is_empty() {
        for (pair, &age) in pairs.iter_mut().zip(&later.ages) {
            pair.take_if(|&mut place| age < earlier.ages[place as usize]);
        }
    }
    pairs
}

/// Copied points keep their id, so the first to have one is paired with the first, and so on.
fn by_ids(earlier: &[i64], later: &[i64]) -> Vec<Option<u32>> {
    let mut first = HashMap::with_capacity_and_hasher(earlier.len(), foldhash::fast::FixedState::default());
    let mut next = vec![None; earlier.len()];
    for (place, &id) in earlier.iter().enumerate().rev() {
        next[place] = first.insert(id, Some(place as u32)).flatten();
    }
    let take = |id: &i64| {
        let waiting = first.get_mut(id)?;
        let place = (*waiting)?;
        *waiting = next[place as usize];
        Some(place)
    };
    later.iter().map(take).collect()
}

/// Whether the order of as many particles has changed between two moments, as when one is born for each that dies.
/// Their ages then fail to rise, or their velocities contradict their steps.
pub(super) fn have_changed_places(earlier: &Snapshot, later: &Snapshot, seconds: f32) -> bool {
    let count = earlier.positions.len().min(later.positions.len());
    let stalled = earlier.ages.iter().zip(&later.ages).filter(|&(&before, &now)| before > 0.0 && now == before);
    let steps = earlier.positions.iter().zip(&later.positions).map(|(&from, &to)| to - from);
    let velocities = earlier.velocities.iter().zip(&later.velocities);
    let contradicted = steps.zip(velocities).filter(|&(step, (&before, &now))| {
        // A bounce, or a frame rate that was only assumed, may be off by about one step.
        let longest = before.length().max(now.length()) * seconds;
        longest > 0.0 && step.distance(before.midpoint(now) * seconds) > 2.0 * longest
    });
    2 * stalled.count() > count || 10 * contradicted.count() > count
}

/// Whether each object's ids only count its particles, as Blender's do.
pub(super) fn only_count(ids: &[i64]) -> bool {
    let is_first = |id: i64| id.trailing_zeros() >= Snapshot::ID_BITS;
    ids.first().is_none_or(|&id| is_first(id))
        && ids.array_windows().all(|&[id, next]| next == id.wrapping_add(1) || is_first(next))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moment(ids: &[i64], ages: &[f32]) -> Snapshot {
        Snapshot { ids: ids.into(), ages: ages.into(), ..Snapshot::default() }
    }

    #[test]
    fn a_steady_emitter_shows_in_its_ages_or_its_velocities() {
        use glam::Vec3;
        assert!(!have_changed_places(&moment(&[], &[0.2, 0.1]), &moment(&[], &[0.3, 0.2]), 0.1));
        let aged = Snapshot { positions: vec![Vec3::ZERO; 2], ..moment(&[], &[0.2, 0.1]) };
        assert!(have_changed_places(&aged, &aged, 0.1));
        let at = |position: Vec3| Snapshot { positions: vec![position], velocities: vec![Vec3::X], ..moment(&[], &[]) };
        assert!(!have_changed_places(&at(Vec3::ZERO), &at(Vec3::X * 0.125), 0.1));
        assert!(have_changed_places(&at(Vec3::ZERO), &at(Vec3::Y), 0.1));
    }

    #[test]
    fn particles_are_paired_by_id_unless_their_age_falls() {
        assert_eq!(
            pair(&moment(&[7, 3, 3, 9], &[]), &moment(&[3, 8, 3, 3, 7], &[])),
            [Some(1), None, Some(2), None, Some(0)]
        );
        assert_eq!(pair(&moment(&[4, 5], &[2.0, 1.0]), &moment(&[4, 5, 6], &[0.0, 1.5, 0.0])), [None, Some(1), None]);
    }
}
