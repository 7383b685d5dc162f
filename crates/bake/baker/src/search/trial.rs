//! One frame count on trial for one clip: which of its gaps have been measured, and the worst that they showed.

use std::ops::Range;

use vatforge_core::Result;

use super::gaps::Miss;

/// An error below this share of the limit need not be found exactly, which spares nearly every point. A search that comes
/// back with a limit lower still has to measure again.
const FLOOR_SHARE: f32 = 0.7;
/// A clip has few moments that are hard to blend, and each that is remembered costs every count that passes a gap.
const MOST_TROUBLES: usize = 8;

/// Raises the worst error to that of the gap after a frame, and may stop short once that is over the limit.
pub(super) type Gap<'a> = dyn FnMut(u32, &mut Miss) -> Result<()> + 'a;

/// Where counts have failed, as shares of the clip, with the latest first. The next count most likely fails there too.
#[derive(Debug, Default)]
pub(super) struct Troubles(Vec<f64>);

impl Troubles {
    /// Remembers that the `k`th of some gaps was over the limit.
    pub fn add(&mut self, k: u32, gaps: u32) {
        self.0.retain(|&share| gap_at(share, gaps) != k);
        self.0.truncate(MOST_TROUBLES - 1);
        self.0.insert(0, (f64::from(k) + 0.5) / f64::from(gaps));
    }

    /// The gaps to look at first, which may repeat. There is at least one gap.
    fn suspects(&self, gaps: u32) -> impl Iterator<Item = u32> {
        let latest = self.0.first().map_or(0, |&share| gap_at(share, gaps));
        let earlier = self.0.iter().skip(1).map(move |&share| gap_at(share, gaps));
        [latest, latest.saturating_sub(1), (latest + 1).min(gaps - 1)].into_iter().chain(earlier)
    }
}

fn gap_at(share: f64, gaps: u32) -> u32 {
    (share * f64::from(gaps)) as u32
}

#[derive(Debug, Clone)]
pub(super) struct Trial {
    pub gaps: u32,
    /// The gaps before this one were within a limit, and so were those in `probed`.
    swept: u32,
    probed: Vec<u32>,
    /// It has no stretch while nothing above the trial's floor has been found.
    worst: Miss,
}

/// What came of measuring a run of gaps.
pub(super) struct Sweep {
    worst: Miss,
    /// The first gap that was over the limit, or else the end of the run.
    reached: u32,
    pub has_failed: bool,
}

impl Trial {
    pub fn new(count: u32, limit: f32) -> Self {
        let worst = Miss { metres: FLOOR_SHARE * limit, ..Miss::default() };
        Self { gaps: count - 1, swept: 0, probed: Vec::new(), worst }
    }

    /// Whether what has been measured says anything about a limit.
    pub fn serves(&self, limit: f32) -> bool {
        self.worst.stretch.is_some() || self.worst.metres <= limit
    }

    /// Whether the count is within a limit that it serves, once that is known.
    pub fn verdict(&self, limit: f32) -> Option<bool> {
        if self.worst.metres > limit { Some(false) } else { (self.swept == self.gaps).then_some(true) }
    }

    /// Measures the gaps where other counts failed, and gives the one that is over the limit.
    pub fn probe(&mut self, troubles: &Troubles, limit: f32, gap: &mut Gap<'_>) -> Result<Option<u32>> {
        if self.verdict(limit).is_some() {
            return Ok(None);
        }
        for k in troubles.suspects(self.gaps) {
            if k >= self.swept && !self.probed.contains(&k) {
                gap(k, &mut self.worst)?;
                if self.worst.metres > limit {
                    return Ok(Some(k));
                }
                self.probed.push(k);
            }
        }
        Ok(None)
    }

    pub fn unswept(&self) -> Range<u32> {
        self.swept..self.gaps
    }

    /// Measures some gaps in order, so that each takes one of its frames from the gap before.
    pub fn sweep(&self, run: Range<u32>, limit: f32, gap: &mut Gap<'_>) -> Result<Sweep> {
        let mut worst = self.worst;
        for k in run.clone().filter(|k| !self.probed.contains(k)) {
            gap(k, &mut worst)?;
            if worst.metres > limit {
                return Ok(Sweep { worst, reached: k, has_failed: true });
            }
        }
        Ok(Sweep { worst, reached: run.end, has_failed: false })
    }

    /// Takes in the sweep that starts at the first unswept gap, and gives the gap that it failed at.
    pub fn add(&mut self, sweep: Sweep) -> Option<u32> {
        if sweep.worst.metres > self.worst.metres {
            self.worst = sweep.worst;
        }
        self.swept = sweep.reached;
        sweep.has_failed.then_some(sweep.reached)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clips::Stretch;

    /// Takes a trial to its verdict on gaps that have these errors, and lists those that it measured.
    fn judge(trial: &mut Trial, troubles: &Troubles, errors: &[f32], limit: f32) -> (bool, Vec<u32>) {
        let mut measured = Vec::new();
        let mut gap = |k: u32, worst: &mut Miss| {
            measured.push(k);
            if errors[k as usize] > worst.metres {
                *worst = Miss { metres: errors[k as usize], time: 0.0, stretch: Some(Stretch::on_frame(k, 0.0)) };
            }
            Ok(())
        };
        trial.probe(troubles, limit, &mut gap).unwrap();
        if trial.verdict(limit).is_none() {
            trial.add(trial.sweep(trial.unswept(), limit, &mut gap).unwrap());
        }
        (trial.verdict(limit).unwrap(), measured)
    }

    #[test]
    fn a_trial_starts_at_the_trouble_and_measures_no_passed_gap_twice() {
        let mut troubles = Troubles::default();
        // The last of two gaps has its middle in the seventh of eight.
        troubles.add(1, 2);
        let (mut trial, errors) = (Trial::new(9, 1.0), [0.0, 0.0, 3.0, 0.0, 0.0, 0.0, 2.0, 0.0]);
        assert_eq!(judge(&mut trial, &troubles, &errors, 1.0), (false, vec![6]));
        assert_eq!(judge(&mut trial, &troubles, &errors, 1.5), (false, vec![]));
        assert_eq!(judge(&mut trial, &troubles, &errors, 2.5), (false, vec![6, 5, 7, 0, 1, 2]));
        assert_eq!(judge(&mut trial, &troubles, &errors, 3.0), (true, vec![2, 3, 4]));
        assert_eq!(judge(&mut trial, &troubles, &errors, 2.9), (false, vec![]));
    }

    #[test]
    fn a_pass_says_nothing_of_a_limit_below_its_floor() {
        let mut trial = Trial::new(3, 10.0);
        assert!(judge(&mut trial, &Troubles::default(), &[1.0, 5.0], 10.0).0);
        assert_eq!([8.0, 6.0].map(|limit| trial.serves(limit)), [true, false]);
    }
}
