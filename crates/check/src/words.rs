//! Figures as a finding's message has them.

pub const REBAKE: &str = "bake the package again";

pub(crate) fn vertex_count(count: usize) -> String {
    format!("{count} {}", if count == 1 { "vertex" } else { "vertices" })
}
