mod bake;
mod scatter;

use crate::{Bench, Result};

type Case = fn(&Bench) -> Result<()>;

pub const ALL: &[(&str, Case)] = &[("bake", bake::run), ("scatter", scatter::run)];
