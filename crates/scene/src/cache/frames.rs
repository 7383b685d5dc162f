//! Point positions over time, read a frame at a time so that a long cache never has to fit in memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{DAffine3, Vec3};
use tempfile::SpooledTempFile;
use vatforge_core::{Context, Error, Result};

use crate::animation::key_slack;
use crate::{Animation, CacheFrame, Pose, VertexCache, limits};

pub(super) const POINT_BYTES: usize = 12;

/// Frames that had to be parsed stay in memory up to this size, and then move to a temporary file.
pub(super) const SPOOL_MEMORY: usize = 256 << 10;

/// Somewhere that holds runs of float32 triples.
#[derive(Debug)]
pub(super) struct Store {
    reader: Mutex<Source>,
    big_endian: bool,
    /// The path is kept only for messages.
    path: PathBuf,
}

#[derive(Debug)]
enum Source {
    File(File),
    Spool(SpooledTempFile),
}

impl Store {
    pub fn file(file: File, path: PathBuf, big_endian: bool) -> Arc<Self> {
        Arc::new(Self { reader: Mutex::new(Source::File(file)), big_endian, path })
    }

    fn read(&self, offset: u64, count: usize, points: &mut Vec<[f32; 3]>) -> Result<()> {
        let mut bytes = vec![0; count * POINT_BYTES];
        match &mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner) {
            Source::File(file) => read_at(file, offset, &mut bytes),
            Source::Spool(spool) => read_at(spool, offset, &mut bytes),
        }
        .map_err(unreadable)?;
        let triples = bytes.as_chunks::<4>().0.as_chunks::<3>().0.iter();
        points.clear();
        if self.big_endian {
            points.extend(triples.map(|triple| triple.map(f32::from_be_bytes)));
        } else {
            points.extend(triples.map(|triple| triple.map(f32::from_le_bytes)));
        }
        Ok(())
    }
}

pub(super) fn read_at(source: &mut (impl Read + Seek), offset: u64, bytes: &mut [u8]) -> io::Result<()> {
    source.seek(SeekFrom::Start(offset))?;
    source.read_exact(bytes)
}

pub(super) fn blend(points: &mut [[f32; 3]], after: &[[f32; 3]], share: f32) {
    for (value, after) in points.as_flattened_mut().iter_mut().zip(after.as_flattened()) {
        *value += share * (after - *value);
    }
}

pub(super) fn unreadable(error: io::Error) -> Error {
    Error::new(format!("the file cannot be read ({error})"), "check that nothing else is writing or moving it")
}

pub(super) fn no_room(error: io::Error) -> Error {
    Error::new(
        format!("the frames cannot be kept in a temporary file ({error})"),
        "free some disk space, or point TMPDIR (TMP on Windows) at a larger disk",
    )
}

/// Collects frames as they are parsed.
pub(super) struct Spool {
    file: SpooledTempFile,
    length: u64,
}

impl Spool {
    pub fn new() -> Self {
        Self { file: SpooledTempFile::new(SPOOL_MEMORY), length: 0 }
    }

    /// Where the next frame will go.
    #[cfg(feature = "usd")]
    pub fn end(&self) -> u64 {
        self.length
    }

    pub fn push(&mut self, points: &[[f32; 3]]) -> Result<()> {
        check_points(points)?;
        let bytes: Vec<u8> = points.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
        self.length += bytes.len() as u64;
        self.file.write_all(&bytes).map_err(no_room)
    }

    pub fn finish(self, path: PathBuf) -> Arc<Store> {
        Arc::new(Store { reader: Mutex::new(Source::Spool(self.file)), big_endian: false, path })
    }
}

pub(crate) fn check_points(points: &[[f32; 3]]) -> Result<()> {
    let is_sane = |value: &f32| value.abs() <= limits::MAGNITUDE as f32;
    // Without an early exit this vectorizes.
    if points.as_flattened().iter().fold(true, |sane, value| sane & is_sane(value)) {
        return Ok(());
    }
    let point = points.iter().position(|point| !point.iter().all(is_sane)).unwrap_or(0);
    Err(Error::new(
        format!("point {point} is at {:?}, which is not a finite place within {:e}", points[point], limits::MAGNITUDE),
        "the simulation has probably blown up; mend it, or export only the frames before this one",
    ))
}

/// At least one frame, each of `points` points, end to end in a store.
#[derive(Debug, Clone)]
pub(super) struct Frames {
    pub store: Arc<Store>,
    pub offset: u64,
    pub points: usize,
    /// The frames' times rise, and are in seconds.
    pub times: Vec<f64>,
}

impl Frames {
    pub fn last(&self) -> usize {
        self.times.len() - 1
    }

    pub fn frame(&self, frame: usize) -> Result<Vec<[f32; 3]>> {
        let mut points = Vec::new();
        self.read(frame, &(0..self.points), &mut points).map(|()| points)
    }

    fn read(&self, frame: usize, range: &Range<usize>, points: &mut Vec<[f32; 3]>) -> Result<()> {
        let offset = self.offset + (frame as u64 * self.points as u64 + range.start as u64) * POINT_BYTES as u64;
        (self.store.read(offset, range.len(), points).and_then(|()| check_points(points)))
            .at(format_args!("frame {} of {}", frame + 1, self.times.len()))
            .in_file(&self.store.path)
    }

    /// Blends the frames on either side of a time, and holds the ends.
    pub fn sample(&self, time: f64, range: &Range<usize>, points: &mut Vec<[f32; 3]>) -> Result<()> {
        let slack = key_slack(time);
        let next = self.times.partition_point(|&at| at <= time + slack);
        let before = next.saturating_sub(1);
        self.read(before, range, points)?;
        if next == self.times.len() || time - self.times[before] <= slack {
            return Ok(());
        }
        let share = ((time - self.times[before]) / (self.times[next] - self.times[before])) as f32;
        let mut after = Vec::new();
        self.read(next, range, &mut after)?;
        blend(points, &after, share);
        Ok(())
    }

    /// An animation that spans these frames.
    pub fn animation(&self, name: String, file: usize) -> Animation {
        Animation { name, start: self.times[0], end: self.times[self.last()], file, ..Animation::default() }
    }
}

/// Plays stored frames on a mesh.
#[derive(Debug)]
pub(super) struct Playback {
    /// There is a clip for each of the scene's animations. Any animation beyond them holds the first frame.
    pub clips: Arc<[Frames]>,
    /// The cache's points that this mesh uses.
    pub range: Range<usize>,
    pub to_mesh: DAffine3,
}

impl Playback {
    /// Frames that are already in the mesh's space and order.
    pub fn of(frames: Frames) -> Self {
        Self { range: 0..frames.points, clips: [frames].into(), to_mesh: DAffine3::IDENTITY }
    }
}

impl VertexCache for Playback {
    fn point_count(&self) -> usize {
        self.range.len()
    }

    fn is_recorded(&self) -> bool {
        true
    }

    fn key_times(&self, animation: usize) -> Vec<f64> {
        self.clips.get(animation).map_or(Vec::new(), |clip| clip.times.to_vec())
    }

    fn sample(&self, pose: &Pose, frame: &mut CacheFrame) -> Result<()> {
        match pose.animation.and_then(|index| self.clips.get(index)) {
            Some(clip) => clip.sample(pose.time, &self.range, &mut frame.positions)?,
            None => self.clips[0].read(0, &self.range, &mut frame.positions)?,
        }
        if self.to_mesh != DAffine3::IDENTITY {
            for point in &mut frame.positions {
                *point = self.to_mesh.transform_point3(Vec3::from(*point).as_dvec3()).as_vec3().into();
            }
        }
        Ok(())
    }
}
