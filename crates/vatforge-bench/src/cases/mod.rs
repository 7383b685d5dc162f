mod bake;
mod scatter;
mod size;

use crate::{Bench, Result};

type Case = fn(&Bench) -> Result<()>;

pub const ALL: &[(&str, Case)] = &[("bake", bake::run), ("scatter", scatter::run), ("size", size::run)];
