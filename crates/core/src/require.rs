//! Refuses an option whose value makes no sense.

use std::fmt::Display;

use crate::error::{Error, Result};
use crate::wording::Wording;

pub fn require(holds: bool, option: &'static str, fault: impl Display, remedy: impl Into<Wording>) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::of_option(option, fault, remedy)) }
}

pub fn require_within<T: PartialOrd + Display>(
    option: &'static str,
    value: Option<T>,
    least: T,
    most: T,
) -> Result<()> {
    let Some(value) = value else { return Ok(()) };
    let remedy = format!("give a number from {least} to {most}");
    require(value >= least && value <= most, option, format!("{value} is out of range"), remedy)
}
