use std::fmt;
use std::str::FromStr;

use crate::excerpt;
use serde::{Deserialize, Serialize};

use crate::Error;

/// A distance, parsed from text such as `0.5mm`, `2cm` or `0.05%`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Length {
    /// In metres.
    Metres(f64),
    /// In hundredths of the model's size, which is the longest diagonal of any one frame's bounding box.
    Percent(f64),
}

impl Length {
    #[doc(hidden)]
    pub fn metres(self, size: f64) -> f64 {
        match self {
            Self::Metres(metres) => metres,
            Self::Percent(percent) => percent / 100.0 * size,
        }
    }

    #[doc(hidden)]
    pub fn is_valid(self) -> bool {
        self.metres(1.0) > 0.0 && self.metres(1.0) < 1e10
    }
}

/// A distance as a message has it.
pub fn describe_length(metres: f64) -> String {
    match metres {
        _ if !metres.is_finite() => "infinitely far".into(),
        1e6.. => format!("{metres:.3e} m"),
        1.0.. => format!("{metres:.3} m"),
        1e-5.. | 0.0 => format!("{:.3} mm", metres * 1e3),
        _ => format!("{:.3} um", metres * 1e6),
    }
}

impl FromStr for Length {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lowered = text.trim().to_lowercase();
        let number = lowered.trim_end_matches(|letter: char| letter.is_alphabetic() || letter == '%');
        let length = number.trim().parse().ok().and_then(|value: f64| match &lowered[number.len()..] {
            "%" => Some(Self::Percent(value)),
            "m" => Some(Self::Metres(value)),
            "cm" => Some(Self::Metres(value / 1e2)),
            "mm" => Some(Self::Metres(value / 1e3)),
            "um" | "µm" | "μm" => Some(Self::Metres(value / 1e6)),
            _ => None,
        });
        length.filter(|length| length.is_valid()).ok_or_else(|| {
            let remedy = "give a number above 0 and a unit (um, mm, cm, m or %), such as 0.5mm";
            Error::options(format!("{} is not a length", excerpt(text)), remedy)
        })
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Metres(metres) => write!(f, "{metres}m"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

impl TryFrom<String> for Length {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Length> for String {
    fn from(length: Length) -> Self {
        length.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_needs_a_unit_and_a_positive_number() {
        let metres = |text: &str| text.parse::<Length>().ok().map(|length| length.metres(2.0));
        assert_eq!(
            ["0.5mm", " 2 CM", "1e-3m", "250µm", "25%"].map(metres),
            [0.0005, 0.02, 0.001, 0.00025, 0.5].map(Some)
        );
        assert_eq!(["1", "0mm", "-1mm", "0,5mm", "mm", "inf m", "1ft", ""].map(metres), [None; 8]);
    }
}
