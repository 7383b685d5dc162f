//! PC2 and MDD: a short header, then every point of every frame as float32.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use vatforge_core::{Error, Finding, Result, Rule, Severity, file_name, hash_file, open_file};

use super::frames::{Frames, POINT_BYTES, Store, unreadable};
use super::{CacheOptions, Clip, stem};
use crate::{SourceFile, limits};

pub(crate) const PC2_MAGIC: &[u8] = b"POINTCACHE2";
const PC2_HEADER_BYTES: u64 = 32;
const MDD_HEADER_BYTES: u64 = 8;

/// What a header promises.
struct Shape {
    points: u64,
    frames: u64,
    offset: u64,
    big_endian: bool,
}

pub(crate) fn read_pc2(path: &Path, options: &CacheOptions) -> Result<Clip> {
    let (mut file, length) = open_file(path)?;
    let header = read_words(&mut file, PC2_HEADER_BYTES / 4, length)?;
    if !header.as_flattened().starts_with(PC2_MAGIC) {
        return Err(Error::new("this is not a PC2 file: it does not start with POINTCACHE2", "export it again"));
    }
    let [version, points, frames] = [3, 4, 7].map(|word| u64::from(u32::from_le_bytes(header[word])));
    let [start, step] = [5, 6].map(|word| f64::from(f32::from_le_bytes(header[word])));
    if version != 1 {
        return Err(Error::malformed(format!("this is PC2 version {version}, and only version 1 exists")));
    }
    let shape = Shape { points, frames, offset: PC2_HEADER_BYTES, big_endian: false };
    let mut notes = shape.check(path, length)?;
    if !(start.abs() <= 1e7 && (frames == 1 || (1e-4..=1e7).contains(&step))) {
        return Err(Error::malformed(format!("it starts at frame {start} and steps by {step} frames")));
    }
    let fps = options.frame_rate(&file_name(path), &mut notes);
    let frame = |sample: u64| if sample == 0 { start } else { start + sample as f64 * step };
    shape.into_clip(file, path, (0..frames).map(|sample| frame(sample) / fps).collect(), notes)
}

pub(crate) fn read_mdd(path: &Path, options: &CacheOptions) -> Result<Clip> {
    let (mut file, length) = open_file(path)?;
    let header = read_words(&mut file, MDD_HEADER_BYTES / 4, length)?;
    let shape_as = |big_endian| {
        let word = if big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        let [frames, points] = [0, 1].map(|index| u64::from(word(header[index])));
        Shape { points, frames, offset: MDD_HEADER_BYTES + 4 * frames, big_endian }
    };
    // The format is big-endian, but some scripts write it the other way.
    let shape = Some(shape_as(false)).filter(|shape| shape.bytes() == length).unwrap_or(shape_as(true));
    let mut notes = shape.check(path, length)?;
    let float = if shape.big_endian { f32::from_be_bytes } else { f32::from_le_bytes };
    let stored = read_words(&mut file, shape.frames, length)?;
    let mut times: Vec<f64> = stored.into_iter().map(|word| float(word).into()).collect();
    let is_usable = times.iter().all(|time| time.abs() <= 1e7) && times.is_sorted_by(|a, b| a < b);
    if options.fps.is_some() || !is_usable {
        let fps = options.frame_rate(&file_name(path), &mut notes);
        times = (0..shape.frames).map(|frame| frame as f64 / fps).collect();
    }
    shape.into_clip(file, path, times, notes)
}

fn read_words(file: &mut File, count: u64, length: u64) -> Result<Vec<[u8; 4]>> {
    if 4 * count > length {
        return Err(truncated(format!("its {length} bytes do not hold a whole header")));
    }
    let mut words = vec![[0; 4]; count as usize];
    file.read_exact(words.as_flattened_mut()).map_err(unreadable)?;
    Ok(words)
}

fn truncated(detail: String) -> Error {
    Error::new(format!("the file is truncated: {detail}"), "copy or export it again, and let the export finish")
}

impl Shape {
    fn frame_bytes(&self) -> u64 {
        self.points * POINT_BYTES as u64
    }

    fn bytes(&self) -> u64 {
        self.frames.saturating_mul(self.frame_bytes()).saturating_add(self.offset)
    }

    fn check(&self, path: &Path, length: u64) -> Result<Vec<Finding>> {
        let Self { points, frames, .. } = *self;
        if points == 0 || frames == 0 {
            let cause = format!("the cache is empty: it has {frames} frames of {points} points");
            return Err(Error::new(cause, "select the mesh and a frame range, and export again"));
        }
        if self.bytes() > length {
            let whole = length.saturating_sub(self.offset) / self.frame_bytes();
            return Err(truncated(format!("it declares {frames} frames of {points} points, and holds {whole}")));
        }
        limits::check(points as usize, limits::VERTICES, "points")?;
        limits::check(frames as usize, limits::CACHE_FRAMES, "frames")?;
        let extra = (length - self.bytes()) / self.frame_bytes();
        let message =
            format!("{} declares {frames} frames and holds {extra} more, which are left out", file_name(path));
        let fix = "if the end of the motion is missing, export the cache again";
        let finding =
            Finding::new(Rule::CacheAssumption, extra as usize, message, fix).with_severity(Severity::Warning);
        Ok((extra > 0).then_some(finding).into_iter().collect())
    }

    fn into_clip(self, file: File, path: &Path, times: Vec<f64>, notes: Vec<Finding>) -> Result<Clip> {
        let store = Store::file(file, path.to_owned(), self.big_endian);
        let frames = Frames { store, offset: self.offset, points: self.points as usize, times };
        let source = SourceFile { name: file_name(path), hash: hash_file(path)?, side_files: Vec::new() };
        Ok(Clip { name: stem(path), frames, colors: None, source, notes })
    }
}
