//! Figures and places as a finding's message has them.

use std::fmt;

use vatforge_core::excerpt;

use crate::Place;

pub(super) const REBAKE: &str = "bake the package again";

pub(super) fn length(metres: f64) -> String {
    match metres {
        _ if !metres.is_finite() => "infinitely far".into(),
        1e6.. => format!("{metres:.3e} m"),
        1.0.. => format!("{metres:.3} m"),
        1e-5.. | 0.0 => format!("{:.3} mm", metres * 1e3),
        _ => format!("{:.3} um", metres * 1e6),
    }
}

pub(super) fn vertices(count: usize) -> String {
    format!("{count} {}", if count == 1 { "vertex" } else { "vertices" })
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "clip {} at {:.3} s, part {}", excerpt(&self.clip), self.time, excerpt(&self.part))?;
        self.joint.iter().try_for_each(|joint| write!(f, ", joint {}", excerpt(joint)))
    }
}
