//! OBJ files that differ only in a number, which is their frame.

use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use vatforge_core::{
    Context, Error, Finding, MAX_FILE_BYTES, Monitor, Result, Rule, Workers, file_name, hash_bytes, read_file,
};
use vatforge_gltf::SideFile;

use super::text::{color, decode, index, statements, vector, words};
use crate::cache::colors::ColorRecorder;
use crate::cache::frames::{Frames, Spool, unreadable};
use crate::cache::{CacheOptions, Clip, changing_topology};
use crate::{Ragged, SourceFile, limits};

/// More files at once would wait on the disk, and cost memory.
const MOST_THREADS: usize = 8;
const WHITE: [f32; 4] = [1.0; 4];

pub(super) struct Sequence {
    /// The file that the user named.
    named: PathBuf,
    name: String,
    /// Each file is listed with its number, and the numbers rise.
    files: Vec<(u32, PathBuf)>,
}

/// What a later frame needs of a file.
struct Frame {
    points: Vec<[f32; 3]>,
    /// A colour for each point, or none if the file has no colours.
    colors: Vec<[f32; 4]>,
    faces: Ragged<u32>,
    hash: String,
}

/// Splits a name around its last run of digits.
fn split_name(name: &str) -> Option<(&str, u32, &str)> {
    let end = name.rfind(|letter: char| letter.is_ascii_digit())? + 1;
    let prefix = name[..end].trim_end_matches(|letter: char| letter.is_ascii_digit());
    Some((prefix, name[prefix.len()..end].parse().ok()?, &name[end..]))
}

pub(super) fn no_other_frames() -> Error {
    Error::new(
        "no other frames of this OBJ are beside it",
        "keep the frames in one folder, with names that differ only in a number, such as cloth_0001.obj",
    )
}

impl Sequence {
    /// The sequence that a file is one frame of, if there are others.
    pub fn around(path: &Path) -> Result<Option<Self>> {
        let own_name = file_name(path);
        let Some((prefix, _, suffix)) = split_name(&own_name) else { return Ok(None) };
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut files = Vec::new();
        for entry in fs::read_dir(folder).map_err(unreadable)? {
            let name = entry.map_err(unreadable)?.file_name();
            if let Some((start, number, end)) = split_name(&name.to_string_lossy())
                && start == prefix
                && end.eq_ignore_ascii_case(suffix)
            {
                files.push((number, path.with_file_name(&name)));
            }
        }
        files.sort();
        limits::check(files.len(), limits::CACHE_FRAMES, "frames")?;
        if let Some([(number, a), (_, b)]) = files.array_windows().find(|[a, b]| a.0 == b.0) {
            let cause = format!("{} and {} are both frame {number}", file_name(a), file_name(b));
            return Err(Error::new(cause, "move the files of the older export out of the folder"));
        }
        let words = format!("{prefix}{}", suffix.rsplit_once('.').map_or(suffix, |(start, _)| start));
        let name = Some(words.trim_matches(['_', '-', '.', ' '])).filter(|name| !name.is_empty()).unwrap_or("sequence");
        Ok((files.len() > 1).then(|| Self { named: path.to_owned(), name: name.to_owned(), files }))
    }

    pub fn into_paths(self) -> Vec<PathBuf> {
        self.files.into_iter().map(|(_, path)| path).collect()
    }

    pub fn first(&self) -> &Path {
        &self.files[0].1
    }

    /// Text is slow to parse and a bake reads each frame more than once, so it is parsed once here and kept as floats.
    pub fn read(&self, options: &CacheOptions) -> Result<Clip> {
        let mut source = SourceFile { name: file_name(&self.named), hash: String::new(), side_files: Vec::new() };
        let (mut spool, mut first) = (Spool::new(), None);
        let mut notes = Vec::from_iter(self.note_gaps());
        let fps = options.frame_rate("an OBJ sequence", &mut notes);
        let time_of = |number: u32| f64::from(number) / fps;
        let mut colors = ColorRecorder::new();
        let threads = Workers::new(options.threads.map_or(0, NonZero::get), &Monitor::default()).threads();
        for batch in self.files.chunks(threads.min(MOST_THREADS)) {
            let frames = Workers::map(threads, batch.len(), |file| Frame::read(&batch[file].1));
            for ((number, path), frame) in batch.iter().zip(frames) {
                let frame = frame?;
                let change = first.as_ref().and_then(|first| frame.change_from(first, self.files[0].0));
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
                first.get_or_insert(frame);
            }
        }
        let times = self.files.iter().map(|(number, _)| time_of(*number)).collect();
        let points = first.map_or(0, |first| first.points.len());
        let frames = Frames { store: spool.finish(self.named.clone()), offset: 0, points, times };
        Ok(Clip { name: self.name.clone(), frames, colors: colors.into_frames(self.named.clone()), source, notes })
    }

    fn note_gaps(&self) -> Option<Finding> {
        let steps = self.files.array_windows().map(|[a, b]| (a.0, b.0));
        let usual = steps.clone().map(|(from, to)| to - from).min()?;
        let gaps: Vec<_> = steps.filter(|(from, to)| to - from > usual).collect();
        let (from, to) = gaps.first()?;
        let message = format!("the OBJ numbers skip, first from {from} to {to}; the frames in between are blended");
        Some(Finding::new(
            Rule::CacheAssumption,
            gaps.len(),
            message,
            "export the missing frames, or number the files evenly",
        ))
    }
}

impl Frame {
    fn read(path: &Path) -> Result<Self> {
        let bytes = read_file(path, MAX_FILE_BYTES)?;
        let mut frame =
            Self { points: Vec::new(), colors: Vec::new(), faces: Ragged::default(), hash: hash_bytes(&bytes) };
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
            } else if keyword == "f" {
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
            return Err(Error::new("this frame has no vertices", "export it again, or remove it").in_file(path));
        }
        if !frame.colors.is_empty() {
            frame.colors.resize(frame.points.len(), WHITE);
        }
        Ok(frame)
    }

    /// A frame that lists only points, to save space, keeps the first frame's faces.
    fn change_from(&self, first: &Self, number: u32) -> Option<String> {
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
