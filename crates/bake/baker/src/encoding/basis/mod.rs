//! Basis mode: a few vectors for each point, and their weights on every frame.

mod collapses;
mod encoded;
mod encoding;
mod fitting;
mod replay;
mod tables;

pub(super) use self::encoding::{is_worth_trying, prepare};
