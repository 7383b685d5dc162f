//! Figures as a finding's message has them.

pub const REBAKE: &str = "bake the package again";

pub fn length(metres: f64) -> String {
    match metres {
        _ if !metres.is_finite() => "infinitely far".into(),
        1e6.. => format!("{metres:.3e} m"),
        1.0.. => format!("{metres:.3} m"),
        1e-5.. | 0.0 => format!("{:.3} mm", metres * 1e3),
        _ => format!("{:.3} um", metres * 1e6),
    }
}

pub(crate) fn vertex_count(count: usize) -> String {
    format!("{count} {}", if count == 1 { "vertex" } else { "vertices" })
}
