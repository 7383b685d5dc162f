//! The time of each sample.

use vatforge_core::Result;

use crate::ogawa::{Cursor, damaged};

/// An uneven sampling lists every time, and is marked by a cycle far longer than this.
const LONGEST_CYCLE_SECONDS: f64 = 1e300;
const LATEST_SECONDS: f64 = 1e7;

/// Some times that repeat, each round a cycle later than the last.
#[derive(Debug)]
pub(crate) struct Sampling {
    cycle: f64,
    times: Vec<f64>,
    /// How many samples the longest property that uses it has.
    pub most_samples: usize,
}

impl Sampling {
    pub fn parse_all(bytes: &[u8]) -> Result<Vec<Self>> {
        let (mut cursor, mut all) = (Cursor(bytes), Vec::new());
        while !cursor.0.is_empty() {
            let most_samples = cursor.unsigned(4)? as usize;
            let cycle = cursor.double()?;
            let count = cursor.unsigned(4)?;
            let times = (0..count).map(|_| cursor.double()).collect::<Result<_>>()?;
            all.push(Self { cycle, times, most_samples });
        }
        Ok(all)
    }

    /// Samples a second, on average.
    pub fn rate(&self) -> Option<f64> {
        let rate = match self.times[..] {
            [first, .., last] if self.cycle > LONGEST_CYCLE_SECONDS => (self.times.len() - 1) as f64 / (last - first),
            _ => self.times.len() as f64 / self.cycle,
        };
        (1e-6..=1e6).contains(&rate).then_some(rate)
    }

    /// Some exporters list every time, even when the steps between them are all the same.
    pub fn is_even(&self) -> bool {
        let is_one_step = |[from, to]: &[f64; 2], rate: f64| ((to - from) * rate - 1.0).abs() < 1e-3;
        self.rate().is_some_and(|rate| self.times.array_windows().all(|pair| is_one_step(pair, rate)))
    }

    /// The times of the first samples, in seconds.
    pub fn times(&self, count: usize) -> Result<Vec<f64>> {
        let listed = self.times.len();
        if listed == 0 || self.cycle > LONGEST_CYCLE_SECONDS && count > listed {
            return Err(damaged(format!("it has {count} samples, and times for {listed}")));
        }
        let time = |sample: usize| match sample / listed {
            0 => self.times[sample],
            round => self.times[sample % listed] + round as f64 * self.cycle,
        };
        let times: Vec<f64> = (0..count).map(time).collect();
        if !(times.is_sorted_by(|a, b| a < b) && times.iter().all(|time| time.abs() <= LATEST_SECONDS)) {
            return Err(damaged(format!("its sample times do not rise, or pass {LATEST_SECONDS} s")));
        }
        Ok(times)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cycles_repeat_and_an_uneven_list_does_not() {
        let shutter = Sampling { cycle: 1.0, times: vec![0.75, 1.0], most_samples: 5 };
        assert_eq!(shutter.times(5).unwrap(), [0.75, 1.0, 1.75, 2.0, 2.75]);
        let uneven = Sampling { cycle: f64::MAX / 32.0, times: vec![0.0, 0.5, 3.0], most_samples: 3 };
        assert_eq!(uneven.times(3).unwrap(), [0.0, 0.5, 3.0]);
        assert_eq!([shutter.rate(), uneven.rate()], [Some(2.0), Some(2.0 / 3.0)]);
        let halves = Sampling { cycle: 1.0, times: vec![0.25, 0.75], most_samples: 5 };
        assert_eq!([&shutter, &uneven, &halves].map(Sampling::is_even), [false, false, true]);
        assert!(uneven.times(4).unwrap_err().cause().contains("4 samples, and times for 3"));
    }
}
