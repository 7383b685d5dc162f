//! The frames of an OBJ sequence.

use std::hash::BuildHasher;
use std::num::NonZero;
use std::path::Path;

use foldhash::fast::FixedState;
use vatforge_core::{
    Context, Error, Finding, MAX_FILE_BYTES, Monitor, Result, Rule, Severity, Workers, file_name, hash_bytes, read_file,
};
use vatforge_gltf::SideFile;

use super::text::{color, decode, index, statements, vector, words};
use crate::cache::colors::ColorRecorder;
use crate::cache::frames::{Frames, Spool};
use crate::cache::sequence::Sequence;
use crate::cache::{CacheOptions, Clip, changing_topology};
use crate::{Ragged, SourceFile, limits};

/// More files at once would wait on the disk, and cost memory.
const MOST_THREADS: usize = 8;
const WHITE: [f32; 4] = [1.0; 4];

/// What a later frame needs of a file.
struct Frame {
    points: Vec<[f32; 3]>,
    /// A colour for each point, or none if the file has no colours.
    colors: Vec<[f32; 4]>,
    faces: Ragged<u32>,
    /// Of the text of its UVs. It is zero if there are none.
    uv_hash: u64,
    hash: String,
}

pub(super) fn no_other_frames() -> Error {
    Error::new(
        "no other frames of this OBJ are beside it",
        "keep the frames in one folder, with names that differ only in a number, such as cloth_0001.obj",
    )
}

/// Text is slow to parse and a bake reads each frame more than once, so it is parsed once here and kept as floats.
pub(super) fn read(sequence: &Sequence, named: &Path, options: &CacheOptions) -> Result<Clip> {
    let mut source = SourceFile { name: file_name(named), hash: String::new(), side_files: Vec::new() };
    let (mut spool, mut first) = (Spool::new(), None);
    let mut notes = Vec::from_iter(sequence.note_gaps());
    let fps = options.frame_rate("an OBJ sequence", &mut notes);
    let time_of = |number: f64| number / fps;
    let mut colors = ColorRecorder::new();
    let mut moved_uvs = 0;
    let threads = Workers::new(options.threads.map_or(0, NonZero::get), &Monitor::default()).threads();
    for batch in sequence.files.chunks(threads.min(MOST_THREADS)) {
        let frames = Workers::map(threads, batch.len(), |file| Frame::read(&batch[file].1));
        for ((number, path), frame) in batch.iter().zip(frames) {
            let frame = frame?;
            let change = first.as_ref().and_then(|first| frame.change_from(first, sequence.files[0].0));
            change.map_or(Ok(()), |change| Err(changing_topology(number, &change))).in_file(path)?;
            spool.push(&frame.points).in_file(path)?;
            // A frame without colours keeps those around it, as one without faces does.
            if !frame.colors.is_empty() {
                colors.push(time_of(*number), &frame.colors).in_file(path)?;
            }
            match file_name(path) {
                name if name == source.name => source.hash.clone_from(&frame.hash),
                path => source.side_files.push(SideFile { path, hash: frame.hash.clone() }),
            }
            let uv_hash = frame.uv_hash;
            moved_uvs += usize::from(![0, first.get_or_insert(frame).uv_hash].contains(&uv_hash));
        }
    }
    if moved_uvs > 0 {
        let message = "UVs that change stay as they are on the first frame";
        let fix = "animate the texture coordinates in the engine's material";
        notes.push(Finding::new(Rule::DroppedChannel, moved_uvs, message, fix).with_severity(Severity::Warning));
    }
    let times = sequence.files.iter().map(|(number, _)| time_of(*number)).collect();
    let points = first.map_or(0, |first| first.points.len());
    let frames = Frames { store: spool.finish(named.to_owned()), offset: 0, points, times };
    Ok(Clip { name: sequence.name.clone(), frames, colors: colors.into_frames(named.to_owned()), source, notes })
}

impl Frame {
    fn read(path: &Path) -> Result<Self> {
        let bytes = read_file(path, MAX_FILE_BYTES)?;
        let mut frame = Self {
            points: Vec::new(),
            colors: Vec::new(),
            faces: Ragged::default(),
            uv_hash: 0,
            hash: hash_bytes(&bytes),
        };
        let mut face = Vec::new();
        let visit = |keyword: &str, rest: &str| {
            if keyword == "v" {
                let mut words = words(rest);
                frame.points.push(vector(&mut words)?);
                if let Some([red, green, blue]) = color(words)? {
                    frame.colors.resize(frame.points.len() - 1, WHITE);
                    frame.colors.push([red, green, blue, 1.0].map(|value| value.clamp(0.0, 1.0)));
                }
                limits::check(frame.points.len(), limits::VERTICES, "vertices")?;
            } else if keyword == "vt" {
                frame.uv_hash = FixedState::default().hash_one((frame.uv_hash, rest));
            } else if matches!(keyword, "f" | "fo") {
                for word in words(rest) {
                    let point = &word[..word.bytes().position(|byte| byte == b'/').unwrap_or(word.len())];
                    face.push(index(point, frame.points.len())?);
                }
                frame.faces.push(face.drain(..));
            }
            Ok(())
        };
        decode(&bytes).and_then(|text| statements(&text, visit)).in_file(path)?;
        if frame.points.is_empty() {
            return Err(Error::new(
                "this frame has no vertices",
                "export it again, or remove it; if it is meant to be empty, use --mode fluid",
            )
            .in_file(path));
        }
        if !frame.colors.is_empty() {
            frame.colors.resize(frame.points.len(), WHITE);
        }
        Ok(frame)
    }

    /// A frame that lists only points, to save space, keeps the first frame's faces.
    fn change_from(&self, first: &Self, number: f64) -> Option<String> {
        let counts = |kind, now, before| Some(format!("it has {now} {kind}, and frame {number} has {before}"));
        if self.points.len() != first.points.len() {
            counts("points", self.points.len(), first.points.len())
        } else if self.faces.is_empty() || self.faces == first.faces {
            None
        } else if self.faces.len() != first.faces.len() {
            counts("faces", self.faces.len(), first.faces.len())
        } else {
            let face = self.faces.iter().zip(first.faces.iter()).position(|(now, before)| now != before)?;
            Some(format!("face {} joins other points than in frame {number}", face + 1))
        }
    }
}
