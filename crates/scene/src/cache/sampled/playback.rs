//! Plays streams on a mesh. They move in the scene's first animation, and hold their first sample in any other.

use glam::{Vec3, Vec4};
use vatforge_core::Result;

use super::Stream;
use crate::{CacheFrame, ColorCache, Pose, VertexCache};

/// The largest half float, which is the most that a colour texture holds.
const BRIGHTEST: f32 = 65504.0;

fn key_times<'a>(streams: impl IntoIterator<Item = &'a Stream>, animation: usize) -> Vec<f64> {
    let streams = streams.into_iter().filter(|_| animation == 0);
    let mut times: Vec<f64> = streams.flat_map(Stream::key_times).copied().collect();
    times.sort_unstable_by(f64::total_cmp);
    times.dedup();
    times
}

#[derive(Debug)]
pub(super) struct PointPlayback {
    pub positions: Stream,
    pub point_count: usize,
    /// Without these, normals are recomputed from the faces.
    pub normals: Option<StoredNormals>,
    pub velocities: Option<Stream>,
}

/// A point whose corners ever differ in their normals is played as several.
#[derive(Debug)]
pub(super) struct StoredNormals {
    pub stream: Stream,
    pub splits: Vec<Split>,
}

/// A position and a normal, by their places in their streams.
#[derive(Debug, Clone, Copy)]
pub(super) struct Split {
    pub point: u32,
    pub normal: u32,
}

impl VertexCache for PointPlayback {
    fn point_count(&self) -> usize {
        self.normals.as_ref().map_or(self.point_count, |normals| normals.splits.len())
    }

    fn has_normals(&self) -> bool {
        self.normals.is_some()
    }

    fn is_recorded(&self) -> bool {
        true
    }

    fn key_times(&self, animation: usize) -> Vec<f64> {
        key_times([&self.positions].into_iter().chain(self.normals.iter().map(|normals| &normals.stream)), animation)
    }

    fn velocities(&self, animation: usize, time: f64) -> Result<Vec<[f32; 3]>> {
        let Some(stream) = self.velocities.as_ref().filter(|_| animation == 0) else { return Ok(Vec::new()) };
        let of_points = stream.at(Some(time))?;
        Ok(match &self.normals {
            Some(normals) => normals.splits.iter().map(|split| of_points[split.point as usize]).collect(),
            None => of_points,
        })
    }

    fn sample(&self, pose: &Pose, frame: &mut CacheFrame) -> Result<()> {
        let time = (pose.animation == Some(0)).then_some(pose.time);
        let positions = self.positions.at(time)?;
        let Some(StoredNormals { stream, splits }) = &self.normals else {
            frame.positions = positions;
            return Ok(());
        };
        let normals = stream.at(time)?;
        let normal = |split: &Split| Vec3::from(normals[split.normal as usize]).normalize_or(Vec3::Y).to_array();
        frame.positions.clear();
        frame.positions.extend(splits.iter().map(|split| positions[split.point as usize]));
        frame.normals.clear();
        frame.normals.extend(splits.iter().map(normal));
        Ok(())
    }
}

#[derive(Debug)]
pub(super) struct ColorPlayback {
    pub colors: Option<Stream>,
    /// An opacity is the first number of its triple.
    pub alphas: Option<Stream>,
    /// Each entry's place in the colours, and in the opacities.
    pub entries: Vec<[u32; 2]>,
}

impl ColorCache for ColorPlayback {
    fn color_count(&self) -> usize {
        self.entries.len()
    }

    /// Both formats keep colours as floats.
    fn fits_bytes(&self) -> bool {
        false
    }

    fn key_times(&self, animation: usize) -> Vec<f64> {
        key_times(self.colors.iter().chain(&self.alphas), animation)
    }

    fn sample(&self, animation: Option<usize>, time: f64) -> Result<Vec<Vec4>> {
        let time = (animation == Some(0)).then_some(time);
        let values = |stream: &Option<Stream>| stream.as_ref().map_or(Ok(vec![[1.0; 3]]), |stream| stream.at(time));
        let (colors, alphas) = (values(&self.colors)?, values(&self.alphas)?);
        let most = Vec3::splat(BRIGHTEST).extend(1.0);
        let rgba = |&[color, alpha]: &[u32; 2]| {
            Vec3::from(colors[color as usize]).extend(alphas[alpha as usize][0]).clamp(Vec4::ZERO, most)
        };
        Ok(self.entries.iter().map(rgba).collect())
    }
}
