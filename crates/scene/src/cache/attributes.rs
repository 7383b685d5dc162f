//! The point attributes that a mesh of fixed topology carries to its material.

use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec3;
use vatforge_core::{Error, Result, excerpt};

use super::frames::{Frames, POINT_BYTES, Spool};
use super::sampled::{Attribute, Change, Scope, Stream};
use crate::{CacheSeam, Pose, limits};

/// An attribute that is carried to the material has at most this many numbers.
const MOST_COMPONENTS: usize = 3;

/// Refuses an attribute that is too wide to carry.
pub(super) fn check_width(name: &str, components: usize) -> Result<()> {
    if components <= MOST_COMPONENTS {
        return Ok(());
    }
    let fault = format!("{} has more than {MOST_COMPONENTS} numbers for each point", excerpt(name));
    Err(Error::of_option("attribute", fault, "split it into smaller attributes before the export"))
}

/// Refuses one whose values cannot be given to the points of a soft bake.
pub(super) fn check_scope(name: &str, scope: Scope) -> Result<()> {
    if matches!(scope, Scope::Point | Scope::Mesh) {
        return Ok(());
    }
    let fault = format!("{} belongs to faces or their corners, and not to points", excerpt(name));
    Err(Error::of_option("attribute", fault, "promote it to the points before the export"))
}

/// One mesh's values, which change in the scene's first animation.
#[derive(Debug)]
pub struct PointAttributes {
    /// For each attribute that the user asked for, its components and values if this mesh has it.
    pub(super) columns: Vec<Option<(usize, Attribute)>>,
}

#[derive(Debug, Clone)]
pub struct AttributeBinding {
    pub values: Arc<PointAttributes>,
    /// Each vertex's place among the values.
    pub entries: Vec<u32>,
}

impl PointAttributes {
    /// Gives nothing for a mesh that has none of them.
    pub(super) fn of(columns: Vec<Option<(usize, Attribute)>>) -> Option<Arc<Self>> {
        columns.iter().any(Option::is_some).then(|| Arc::new(Self { columns }))
    }

    /// The times of their keys, in no order.
    pub fn key_times(&self, animation: usize) -> impl Iterator<Item = f64> {
        let moving = self.columns.iter().flatten().filter(move |_| animation == 0);
        moving.flat_map(|(_, attribute)| attribute.stream.key_times()).copied()
    }

    /// One attribute's components and values, with their share of a loop's seam. A single value is for every point.
    pub fn sample(&self, index: usize, pose: &Pose) -> Result<(usize, Vec<Vec3>)> {
        let Some(Some((components, attribute))) = self.columns.get(index) else { return Ok((0, Vec::new())) };
        let at = |time| attribute.stream.at((pose.animation == Some(0)).then_some(time));
        let mut values: Vec<Vec3> = at(pose.time)?.into_iter().map(Vec3::from).collect();
        if let Some(CacheSeam { start, end, share }) = pose.cache_seam.filter(|seam| seam.share > 0.0) {
            for (value, (first, last)) in values.iter_mut().zip(at(start)?.into_iter().zip(at(end)?)) {
                *value += (Vec3::from(first) - Vec3::from(last)) * share;
            }
        }
        Ok((*components, values))
    }
}

/// A number that is not finite, or is too large to use, counts as zero.
pub(super) fn usable(values: &[[f32; 3]]) -> Vec<[f32; 3]> {
    let part = |part: f32| if f64::from(part.abs()) < limits::MAGNITUDE { part } else { 0.0 };
    values.iter().map(|value| value.map(part)).collect()
}

/// Keeps `count` values for each of some times in a temporary file. `path` is for messages.
#[cfg_attr(not(feature = "usd"), expect(dead_code, reason = "only the USD reader calls it"))]
pub(super) fn record(
    times: Vec<f64>,
    count: usize,
    path: PathBuf,
    mut at: impl FnMut(usize) -> Result<Vec<[f32; 3]>>,
) -> Result<Stream> {
    let mut spool = Spool::new();
    (0..times.len()).try_for_each(|sample| spool.push(&usable(&at(sample)?)))?;
    let store = spool.finish(path);
    let changes =
        (0..times.len()).map(|sample| Change { sample, address: (sample * count * POINT_BYTES) as u64 }).collect();
    let read = move |offset| Frames { store: store.clone(), offset, points: count, times: vec![0.0] }.frame(0);
    Ok(Stream { times: times.into(), changes, read: Arc::new(read) })
}
