//! Holds a plan's numbers to their ranges, and blames the key that is at fault.

use vatforge_core::yaml::Yaml;
use vatforge_core::{Error, Result};

use super::file::Pair;

pub(super) const NOT_NEGATIVE: [f64; 2] = [0.0, 1e9];

/// The keys of one part of the plan.
pub(super) struct Keys<'a> {
    pub yaml: &'a Yaml,
    pub prefix: String,
}

impl Keys<'_> {
    pub fn blame(&self, key: &str, error: Error) -> Error {
        self.yaml.locate(&format!("{}{key}", self.prefix), error)
    }

    pub fn number(&self, key: &str, value: f64, [least, most]: [f64; 2]) -> Result<f64> {
        if (least..=most).contains(&value) {
            return Ok(value);
        }
        let remedy = format!("use a number from {least} to {most}");
        Err(self.blame(key, Error::new(format!("{value:?} is out of range"), remedy)))
    }

    pub fn pair(&self, key: &str, Pair([first, second]): Pair, limits: [f64; 2]) -> Result<[f64; 2]> {
        Ok([self.number(key, first, limits)?, self.number(key, second, limits)?])
    }

    pub fn range(&self, key: &str, pair: Pair, limits: [f64; 2]) -> Result<[f64; 2]> {
        let [low, high] = self.pair(key, pair, limits)?;
        if low > high {
            let error = Error::new(format!("the range runs down from {low} to {high}"), "put the lower number first");
            return Err(self.blame(key, error));
        }
        Ok([low, high])
    }
}
