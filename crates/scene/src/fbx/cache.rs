//! Geometry caches that an FBX refers to: PC2 from 3ds Max, and MC or MCX with their XML from Maya.
//!
//! ufbx finds the frames; their numbers are decoded here when a pose needs them.

use std::io::Cursor;
use std::sync::Arc;

use glam::{DAffine3, DVec3};
use ufbx::{CacheDataFormat, CacheInterpretation, MirrorAxis};
use vatforge_core::{Context, Error, Result, excerpt};
use vatforge_fbx::convert::narrow;
use vatforge_fbx::files::Files;
use vatforge_fbx::load;

use super::key_times::{Span, frame_rate};
use crate::limits::check_magnitude;
use crate::{CacheFrame, Pose, VertexCache};

pub(super) struct GeometryCache {
    points: usize,
    /// The frames are in order of time, and there is at least one.
    frames: Vec<Frame>,
    /// This transform takes the cache's numbers to the mesh's.
    placement: DAffine3,
}

struct Frame {
    time: f64,
    file: Arc<[u8]>,
    offset: usize,
    /// A stored number takes 4 or 8 bytes.
    number_bytes: usize,
    big_endian: bool,
}

impl GeometryCache {
    /// The cache of positions behind a deformer. Gives nothing for one of normals, which are recomputed.
    pub fn read(
        fbx: &ufbx::Scene,
        deformer: &ufbx::CacheDeformer,
        points: usize,
        placement: DAffine3,
        files: &Files,
    ) -> Result<Option<Self>> {
        let Some(file) = &deformer.file else { return Ok(None) };
        let name = if file.relative_filename.is_empty() { &file.absolute_filename } else { &file.relative_filename };
        let read = || {
            let path = files.find(&file.relative_filename, &file.absolute_filename).ok_or_else(missing)?;
            let cache = load(fbx, &path, files)?;
            let Some(channel) = positions(&cache, &deformer.channel)? else { return Ok(None) };
            let frames = channel.frames.iter().map(|frame| Frame::new(frame, points, files)).collect::<Result<_>>()?;
            Ok(Some(Self { points, frames, placement: placement * conversion(&fbx.metadata) }))
        };
        read().at(format_args!("geometry cache {}", excerpt(name)))
    }

    pub fn span(&self) -> Span {
        (self.frames[0].time, self.frames[self.frames.len() - 1].time)
    }
}

impl std::fmt::Debug for GeometryCache {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "GeometryCache({} points, {} frames)", self.points, self.frames.len())
    }
}

impl VertexCache for GeometryCache {
    fn point_count(&self) -> usize {
        self.points
    }

    fn is_recorded(&self) -> bool {
        true
    }

    fn key_times(&self, _: usize) -> Vec<f64> {
        self.frames.iter().map(|frame| frame.time).collect()
    }

    fn sample(&self, pose: &Pose, frame: &mut CacheFrame) -> Result<()> {
        let next = self.frames.partition_point(|frame| frame.time <= pose.time);
        let (from, to) = (&self.frames[next.saturating_sub(1)], &self.frames[next.min(self.frames.len() - 1)]);
        let along = if to.time > from.time { (pose.time - from.time) / (to.time - from.time) } else { 0.0 };
        let at = |point| narrow(self.placement.transform_point3(from.point(point).lerp(to.point(point), along)));
        frame.positions.clear();
        frame.positions.extend((0..self.points).map(at));
        let numbers = frame.positions.as_flattened().iter().map(|&value| f64::from(value));
        check_magnitude(numbers, "a position").at(format_args!("geometry cache at {:.3} s", pose.time))
    }
}

impl Frame {
    fn new(frame: &ufbx::CacheFrame, points: usize, files: &Files) -> Result<Self> {
        let count = frame.data_count as usize;
        let (numbers, number_bytes) = match frame.data_format {
            CacheDataFormat::RealFloat => (count, 4),
            CacheDataFormat::Vec3Float => (3 * count, 4),
            CacheDataFormat::RealDouble => (count, 8),
            CacheDataFormat::Vec3Double => (3 * count, 8),
            CacheDataFormat::Unknown => return Err(Error::malformed("its numbers are of an unknown type")),
        };
        check_magnitude([frame.time], "a frame's time")?;
        if numbers != 3 * points {
            return Err(Error::new(
                format!("the frame at {:.3} s has {} points, but the mesh has {points}", frame.time, numbers / 3),
                "write the cache again from this mesh, and keep its topology the same in every frame",
            ));
        }
        let file = files.read(&frame.filename).ok_or_else(missing)?;
        if frame.data_offset.saturating_add((numbers * number_bytes) as u64) > file.len() as u64 {
            return Err(Error::new(format!("it is cut short at {:.3} s", frame.time), "copy or write it again"));
        }
        let big_endian = frame.data_encoding == ufbx::CacheDataEncoding::BigEndian;
        Ok(Self { time: frame.time, file, offset: frame.data_offset as usize, number_bytes, big_endian })
    }

    fn point(&self, point: usize) -> DVec3 {
        let bytes = &self.file[self.offset + 3 * point * self.number_bytes..];
        DVec3::from_array(std::array::from_fn(|axis| match (self.number_bytes, self.big_endian) {
            (4, true) => f32::from_be_bytes(bytes.as_chunks().0[axis]).into(),
            (4, false) => f32::from_le_bytes(bytes.as_chunks().0[axis]).into(),
            (_, true) => f64::from_be_bytes(bytes.as_chunks().0[axis]),
            (_, false) => f64::from_le_bytes(bytes.as_chunks().0[axis]),
        }))
    }
}

fn missing() -> Error {
    Error::new("its files were not found", "copy the cache's folder along with the FBX, or put its files beside it")
}

fn load(fbx: &ufbx::Scene, path: &str, files: &Files) -> Result<ufbx::GeometryCacheRoot> {
    let open = |path: &str, _: &ufbx::OpenFileInfo| Some(ufbx::Stream::Read(Box::new(Cursor::new(files.read(path)?))));
    let options = ufbx::GeometryCacheOpts {
        temp_allocator: load::allocator(0),
        result_allocator: load::allocator(0),
        open_file_cb: ufbx::OpenFileCb::Ref(&open),
        frames_per_second: frame_rate(fbx),
        ..ufbx::GeometryCacheOpts::default()
    };
    ufbx::load_geometry_cache(path, options).map_err(|error| load::explain(&error))
}

fn positions<'a>(cache: &'a ufbx::GeometryCache, name: &str) -> Result<Option<&'a ufbx::CacheChannel>> {
    // Some exporters misname the only channel.
    let only = cache.channels.first().filter(|_| cache.channels.len() == 1);
    match only.or_else(|| cache.channels.iter().find(|channel| channel.name == name)) {
        None if cache.channels.is_empty() => Err(missing()),
        None => Err(Error::malformed(format!("it has no channel {}", excerpt(name)))),
        Some(channel) if channel.frames.is_empty() => Err(missing()),
        Some(channel) => {
            let kinds = [CacheInterpretation::Points, CacheInterpretation::VertexPosition];
            Ok(kinds.contains(&channel.interpretation).then_some(channel))
        }
    }
}

/// What loading did to the mesh's own vertices.
fn conversion(metadata: &ufbx::Metadata) -> DAffine3 {
    let mirror =
        [MirrorAxis::X, MirrorAxis::Y, MirrorAxis::Z].map(|axis| if axis == metadata.mirror_axis { -1.0 } else { 1.0 });
    DAffine3::from_scale(DVec3::from(mirror) * metadata.geometry_scale)
}
