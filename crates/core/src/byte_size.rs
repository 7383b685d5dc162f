use std::fmt;
use std::str::FromStr;

use crate::excerpt;
use serde::{Deserialize, Serialize};

use crate::Error;

const UNITS: [(&str, u64); 7] = [
    ("GiB", 1 << 30),
    ("MiB", 1 << 20),
    ("KiB", 1 << 10),
    ("B", 1),
    ("GB", 1_000_000_000),
    ("MB", 1_000_000),
    ("kB", 1000),
];

/// An amount of memory, parsed from text such as `8MiB`, `1.5MB` or `4096B`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub struct ByteSize(u64);

impl ByteSize {
    /// How many bytes it is.
    pub fn bytes(self) -> u64 {
        self.0
    }

    /// For messages. It is rounded up, so that it is enough as a budget.
    #[doc(hidden)]
    pub fn rounded(self) -> String {
        let (unit, size) = UNITS.into_iter().find(|unit| unit.1 <= self.0).unwrap_or(UNITS[3]);
        format!("{}{unit}", (self.0 as f64 / size as f64 * 100.0).ceil() / 100.0)
    }
}

impl From<u64> for ByteSize {
    fn from(bytes: u64) -> Self {
        Self(bytes)
    }
}

impl FromStr for ByteSize {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = text.trim().trim_end_matches(char::is_alphabetic);
        let unit = UNITS.iter().find(|unit| unit.0.eq_ignore_ascii_case(&text.trim()[number.len()..]));
        let bytes = unit.zip(number.trim().parse().ok()).map(|(unit, value): (_, f64)| value * unit.1 as f64);
        bytes.filter(|bytes| (1.0..1e18).contains(bytes)).map(|bytes| Self(bytes.round() as u64)).ok_or_else(|| {
            let remedy = "give a number above 0 and a unit (B, kB, KiB, MB, MiB, GB or GiB), such as 8MiB";
            Error::options(format!("{} is not a size", excerpt(text)), remedy)
        })
    }
}

/// Exact, in the largest binary unit that divides it.
impl fmt::Display for ByteSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (unit, size) = UNITS.into_iter().find(|unit| self.0.is_multiple_of(unit.1)).unwrap_or(UNITS[3]);
        write!(f, "{}{unit}", self.0 / size)
    }
}

impl TryFrom<String> for ByteSize {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<ByteSize> for String {
    fn from(size: ByteSize) -> Self {
        size.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_needs_a_unit_and_a_positive_number() {
        let bytes = |text: &str| text.parse().ok().map(ByteSize::bytes);
        assert_eq!(["8MiB", " 1.5 mb", "2KiB", "7B"].map(bytes), [8_388_608, 1_500_000, 2048, 7].map(Some));
        assert_eq!(["8", "0MiB", "-1MB", "1,5MB", "MiB", "inf B", "8M", ""].map(bytes), [None; 8]);
    }

    #[test]
    fn it_prints_exactly_or_rounded_up() {
        assert_eq!([3 << 20, 1536].map(|bytes| ByteSize(bytes).to_string()), ["3MiB", "1536B"]);
        assert_eq!([1025, 999].map(|bytes| ByteSize(bytes).rounded()), ["1.01KiB", "999B"]);
    }
}
