//! Files that differ only in a number, which is their frame.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use vatforge_core::{Context, Error, Finding, Result, Rule, excerpt, file_name};

use super::frames::unreadable;
use super::stem;
use crate::limits;

const HOUDINI_ENDINGS: [&str; 4] = [".bgeo.sc", ".geo.sc", ".bgeo", ".geo"];
const SEPARATORS: [char; 4] = ['_', '-', '.', ' '];

pub(super) struct Sequence {
    /// The files' name without its number and extension.
    pub name: String,
    /// Each file is listed with its number, and the numbers rise.
    pub files: Vec<(f64, PathBuf)>,
}

/// A file's name, split around its frame number.
#[derive(Clone, Copy)]
struct Numbered<'a> {
    prefix: &'a str,
    number: &'a str,
    suffix: &'a str,
}

fn without_digits(text: &str) -> &str {
    text.trim_end_matches(|letter: char| letter.is_ascii_digit())
}

impl<'a> Numbered<'a> {
    /// The number is the last run of digits. A dash is a minus sign only after a dot or an underscore.
    fn whole(name: &'a str) -> Option<Self> {
        let end = name.rfind(|letter: char| letter.is_ascii_digit())? + 1;
        let prefix = without_digits(&name[..end]);
        let prefix = prefix.strip_suffix('-').filter(|rest| rest.ends_with(['.', '_'])).unwrap_or(prefix);
        Some(Self { prefix, number: &name[prefix.len()..end], suffix: &name[end..] })
    }

    /// The number may have decimals, as in `sim.0012.250.bgeo`.
    fn decimal(name: &'a str) -> Option<Self> {
        let last = Self::whole(name)?;
        let before = last.prefix.strip_suffix('.').and_then(Self::whole);
        Some(match before.filter(|before| before.suffix.is_empty() && before.prefix.ends_with('.')) {
            Some(Self { prefix, .. }) => {
                Self { prefix, number: &name[prefix.len()..name.len() - last.suffix.len()], ..last }
            }
            None => last,
        })
    }

    /// The frames among some names that are split alike.
    fn frames(self, names: &'a [String], split: fn(&'a str) -> Option<Self>) -> Vec<(f64, &'a String)> {
        let is_alike = |other: &Self| other.prefix == self.prefix && other.suffix.eq_ignore_ascii_case(self.suffix);
        let frame = |name: &'a String| {
            let number = split(name).filter(is_alike)?.number.parse().ok();
            number.filter(|number: &f64| number.abs() <= f64::from(u32::MAX)).map(|number| (number, name))
        };
        let mut frames: Vec<_> = names.iter().filter_map(frame).collect();
        frames.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
        frames
    }
}

/// Substeps divide a frame evenly. Any other second number is the frame, and the first is then a version or a wedge.
fn has_substeps(frames: &[(f64, &String)]) -> bool {
    let thousandths: BTreeSet<i64> =
        frames.iter().map(|frame| (frame.0.rem_euclid(1.0) * 1e3).round() as i64).collect();
    let steps = thousandths.len() as i64;
    let is_even = (0..).zip(&thousandths).all(|(step, &share)| (share - 1000 * step / steps).abs() <= 10);
    (2..=32).contains(&steps) && is_even && frames.len() > thousandths.len()
}

fn names_beside(path: &Path) -> Result<Vec<String>> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let name = |entry: std::io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    fs::read_dir(folder).and_then(|entries| entries.map(name).collect()).map_err(unreadable)
}

fn without_houdini_ending(name: &str) -> Option<&str> {
    let ending = HOUDINI_ENDINGS.into_iter().find(|ending| name.to_ascii_lowercase().ends_with(ending))?;
    Some(&name[..name.len() - ending.len()])
}

fn without_extension(name: &str) -> &str {
    without_houdini_ending(name).unwrap_or_else(|| name.rsplit_once('.').map_or(name, |(start, _)| start))
}

impl Sequence {
    /// The sequence that a file is one frame of, if there are others.
    pub fn around(path: &Path) -> Result<Option<Self>> {
        let own_name = file_name(path);
        let (Some(whole), Some(decimal)) = (Numbered::whole(&own_name), Numbered::decimal(&own_name)) else {
            return Ok(None);
        };
        let names = names_beside(path)?;
        let (own, frames) = match decimal.frames(&names, Numbered::decimal) {
            frames if has_substeps(&frames) => (decimal, frames),
            _ => (whole, whole.frames(&names, Numbered::whole)),
        };
        limits::check(frames.len(), limits::CACHE_FRAMES, "frames")?;
        if let Some([(number, a), (_, b)]) = frames.array_windows().find(|[a, b]| a.0 == b.0) {
            let cause = format!("{a} and {b} are both frame {number}");
            return Err(Error::new(cause, "move the files of the older export out of the folder"));
        }
        let words = format!("{}{}", own.prefix, without_extension(own.suffix));
        let name = Some(words.trim_matches(SEPARATORS)).filter(|name| !name.is_empty()).unwrap_or("sequence");
        let files: Vec<_> = frames.into_iter().map(|(number, name)| (number, path.with_file_name(name))).collect();
        Ok((files.len() > 1).then(|| Self { name: name.to_owned(), files }))
    }

    /// A file that stands alone.
    pub fn of_one(path: &Path) -> Self {
        Self { name: without_extension(&file_name(path)).to_owned(), files: vec![(0.0, path.to_owned())] }
    }

    pub fn first(&self) -> &Path {
        &self.files[0].1
    }

    pub fn note_gaps(&self) -> Option<Finding> {
        let steps = self.files.array_windows().map(|[a, b]| (a.0, b.0));
        let usual = steps.clone().map(|(from, to)| to - from).reduce(f64::min)?;
        // The names of substeps are rounded.
        let gaps: Vec<_> = steps.filter(|(from, to)| to - from > usual + 0.02).collect();
        let (from, to) = gaps.first()?;
        let message = format!("the files' numbers skip, first from {from} to {to}; the frames in between are blended");
        let fix = "export the missing frames, or number the files evenly";
        Some(Finding::new(Rule::CacheAssumption, gaps.len(), message, fix))
    }
}

/// Whether a file is named as Houdini's geometry.
pub fn is_houdini_geometry(path: &Path) -> bool {
    without_houdini_ending(&file_name(path)).is_some()
}

/// The files of the sequence that `path` is a frame of, found by name alone. Only OBJ and Houdini's geometry have any.
pub fn sequence_files(path: &Path) -> Result<Vec<PathBuf>> {
    let is_obj = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("obj"));
    let sequence = if is_obj || is_houdini_geometry(path) { Sequence::around(path)? } else { None };
    Ok(sequence.into_iter().flat_map(|sequence| sequence.files).map(|(_, path)| path).collect())
}

/// The first file of the sequence of Houdini's geometry that a file is a frame of.
pub fn sequence_start(path: &Path) -> Option<PathBuf> {
    let sequence = (is_houdini_geometry(path) && path.is_file()).then(|| Sequence::around(path).ok())???;
    Some(sequence.first().to_owned())
}

/// What a source is called: its file's name without the extension and, for Houdini's geometry, without the frame.
pub fn source_name(path: &Path) -> String {
    if !is_houdini_geometry(path) {
        return stem(path);
    }
    Sequence::around(path).ok().flatten().unwrap_or_else(|| Sequence::of_one(path)).name
}

/// Turns a name with Houdini's `$F`, `$F4`, `${F4}` or `$FF` in it into that of the first frame. Any other path, and one
/// that exists as it is, comes back unchanged.
pub fn first_frame(path: &Path) -> Result<PathBuf> {
    let pattern = file_name(path);
    let split = pattern.split_once("${F").or_else(|| pattern.split_once("$F"));
    let Some((prefix, rest)) = split.filter(|_| !path.exists()) else { return Ok(path.to_owned()) };
    let rest = rest.strip_prefix('F').unwrap_or(rest).trim_start_matches(|letter: char| letter.is_ascii_digit());
    let suffix = rest.strip_prefix('}').unwrap_or(rest);
    if suffix.contains(|letter: char| letter.is_ascii_digit()) {
        let cause = format!("{} follows $F, but the frame must be the last number in a name", excerpt(suffix));
        return Err(Error::new(cause, "name the files like sim_v2.$F4.bgeo.sc").in_file(path));
    }
    let number = |name: &str| {
        let text = name.strip_prefix(prefix)?.strip_suffix(suffix)?;
        text.parse::<f64>().ok().filter(|_| text.ends_with(|letter: char| letter.is_ascii_digit()))
    };
    let frames = names_beside(path).in_file(path)?.into_iter().filter_map(|name| Some((number(&name)?, name)));
    match frames.min_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1))) {
        Some((_, name)) => Ok(path.with_file_name(name)),
        None => Err(Error::new("no file has a frame number in the place of $F", "check the path").in_file(path)),
    }
}
