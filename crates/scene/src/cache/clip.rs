//! What the readers of caches share.

use std::io::Read;
use std::path::Path;

use vatforge_core::{Error, Finding, Result, Retry, open_file};

use super::colors::ColorFrames;
use super::frames::{self, Frames};
use crate::SourceFile;

/// One cache file or sequence, not yet tied to a mesh.
pub(crate) struct Clip {
    pub(super) name: String,
    pub(super) frames: Frames,
    /// A colour for each point, if they change.
    pub(super) colors: Option<ColorFrames>,
    pub(super) source: SourceFile,
    pub(super) notes: Vec<Finding>,
}

pub(crate) fn head_of(path: &Path) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    open_file(path)?.0.take(64).read_to_end(&mut head).map_err(frames::unreadable)?;
    Ok(head)
}

pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// `change` completes "the topology changes: ".
pub(crate) fn changing_topology(frame: impl std::fmt::Display, change: &str) -> Error {
    let cause = format!("the topology changes at frame {frame}: {change}");
    let remedy = "bake it by itself with --mode fluid, or remesh, fracture or triangulate once, before the simulation";
    Error { retry: Some(Retry::AsSurface), ..Error::new(cause, remedy) }
}
