//! Checks a binary layer before `openusd` sees it. The library allocates and recurses on a file's word, and running out of
//! memory or stack ends the process instead of giving an error.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::rc::Rc;

use openusd::sdf;
use openusd::usdc::CrateFile;
use vatforge_core::{Error, Result};

use super::errors::unreadable;
use crate::cache::frames::read_at;

const MINOR_VERSION_AT: u64 = 9;
const LIBRARY_MINOR_VERSION: u8 = 12;
const NEWEST_MINOR_VERSION: u8 = 16;
const IS_ARRAY_EDIT: u64 = 1 << 60;

const MOST_VALUE_NESTING: usize = 64;
/// Items in one compressed list: the corners of the largest mesh.
const MOST_COMPRESSED_ITEMS: u64 = 64_000_000;
/// An integer packs into 2 bits at best, and LZ4 then gains at most 255 to 1.
const ITEMS_PER_COMPRESSED_BYTE: u64 = 1024;

/// What a binary layer has that need not be loaded.
pub(super) struct Survey {
    /// The samples of animated arrays, an attribute at a time: where each one's word is, and that word.
    pub samples: Vec<(u64, u64)>,
    /// The bytes that only those samples use, in order.
    pub unneeded: Vec<Range<u64>>,
    /// The packed spline of each attribute that has one, since the library cannot read them.
    pub splines: HashMap<sdf::Path, Rc<[u8]>>,
}

/// Checks that every count in a binary layer has the bytes to back it.
pub(super) fn check_binary(mut reader: impl Read + Seek, length: u64) -> Result<Survey> {
    let broken =
        || Error::new("the file is truncated or damaged", "copy or export it again, and let the export finish");
    let mut version = [0; 2];
    read_at(&mut reader, 8, &mut version).map_err(|_| broken())?;
    if version < [0, 4] {
        return Err(Error::new("this binary USD is from before 2018", "save it again with a current tool"));
    }
    if version > [0, NEWEST_MINOR_VERSION] {
        let cause = format!("this binary USD has version {}.{}, which is too new", version[0], version[1]);
        return Err(Error::new(cause, "export it as .usda"));
    }
    let (checked, samples, pinned) = Default::default();
    let mut layer =
        Layer { reader, length, minor_version: version[1], at: 0, spline_bytes: 0, checked, samples, pinned };
    layer.tables().ok_or_else(broken)?;
    layer.reader.rewind().map_err(unreadable)?;
    let CrateFile { fields, fieldsets, paths, specs, .. } =
        CrateFile::open(Backdated::new(&mut layer.reader)).map_err(unreadable)?;
    fields.iter().try_for_each(|field| layer.pinned_value(field.value_rep.0, 0)).ok_or_else(broken)?;
    if layer.checked.keys().any(|word| word & IS_ARRAY_EDIT != 0) {
        return Err(Error::new("the layer has array edits, which vatforge cannot apply", "export it flattened"));
    }
    let (mut splines, mut packed) = (HashMap::new(), HashMap::new());
    for word in fields.iter().map(|field| field.value_rep.0).filter(|word| (word >> 48) as u8 == kind::SPLINE) {
        packed.insert(word, layer.spline(word).ok_or_else(broken)?);
    }
    for spec in specs.iter().filter(|_| !packed.is_empty()) {
        let mut own = fieldsets.iter().skip(spec.fieldset_index).map_while(|field| fields.get((*field)?));
        let spline = own.find_map(|field| packed.get(&field.value_rep.0));
        splines.extend(paths.get(spec.path_index).cloned().zip(spline.cloned()));
    }
    let free = layer.samples.iter().filter(|(_, word)| !layer.pinned.contains(word));
    let mut unneeded: Vec<_> = free.map(|(_, word)| layer.checked[word].clone()).collect();
    unneeded.sort_unstable_by_key(|bytes| bytes.start);
    Ok(Survey { samples: layer.samples, unneeded, splines })
}

/// Makes a newer layer claim the library's version. What those versions add is read here, refused, or never asked for.
/// `bytes` start at `offset` in the file.
pub(super) fn backdate(bytes: &mut [u8], offset: u64) {
    if let Some(minor) = MINOR_VERSION_AT.checked_sub(offset).and_then(|at| bytes.get_mut(at as usize)) {
        *minor = LIBRARY_MINOR_VERSION.min(*minor);
    }
}

/// Reads a layer through [`backdate`], from its start.
pub(super) struct Backdated<R> {
    reader: R,
    at: u64,
}

impl<R> Backdated<R> {
    pub fn new(reader: R) -> Self {
        Self { reader, at: 0 }
    }
}

impl<R: Read> Read for Backdated<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        backdate(&mut buffer[..count], self.at);
        self.at += count as u64;
        Ok(count)
    }
}

impl<R: Seek> Seek for Backdated<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.reader.seek(to).inspect(|&at| self.at = at)
    }
}

/// The type numbers of the crate format that matter here.
mod kind {
    pub const INT: u8 = 3;
    pub const UINT64: u8 = 6;
    pub const HALF: u8 = 7;
    pub const DOUBLE: u8 = 9;
    pub const VEC2F: u8 = 20;
    pub const VEC3F: u8 = 24;
    pub const DICTIONARY: u8 = 31;
    pub const REFERENCE_EDITS: u8 = 35;
    pub const TIME_SAMPLES: u8 = 46;
    pub const PAYLOAD_EDITS: u8 = 55;
    pub const TIME_CODE: u8 = 56;
    pub const SPLINE: u8 = 59;
    pub const EDITS_OF_4_BYTES: [u8; 6] = [32, 33, 34, 36, 38, 54];
    pub const EDITS_OF_8_BYTES: [u8; 2] = [37, 39];
    pub const VECTORS: [u8; 7] = [40, 41, 45, 48, 49, 50, 58];
}

/// A cursor whose every step gives `None` if it would leave the file.
struct Layer<R> {
    reader: R,
    length: u64,
    minor_version: u8,
    at: u64,
    /// How much has been copied out, which only a damaged file can make more than its length.
    spline_bytes: u64,
    /// With the bytes that each takes, where it is an array.
    checked: HashMap<u64, Range<u64>>,
    samples: Vec<(u64, u64)>,
    /// Values that are used as something other than those samples. Equal values are stored once.
    pinned: HashSet<u64>,
}

impl<R: Read + Seek> Layer<R> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let mut taken = [0; N];
        read_at(&mut self.reader, self.at, &mut taken).ok()?;
        self.at += N as u64;
        Some(taken)
    }

    fn word(&mut self) -> Option<u64> {
        self.take().map(u64::from_le_bytes)
    }

    fn skip(&mut self, count: u64, size: u64) -> Option<()> {
        self.at = count.checked_mul(size)?.checked_add(self.at).filter(|&end| end <= self.length)?;
        Some(())
    }

    fn list(&mut self, item_size: u64) -> Option<()> {
        let count = self.word()?;
        self.skip(count, item_size)
    }

    fn compressed(&mut self, count: u64) -> Option<()> {
        let size = self.word()?;
        self.skip(size, 1).filter(|()| count <= MOST_COMPRESSED_ITEMS.min(size * ITEMS_PER_COMPRESSED_BYTE))
    }

    fn tables(&mut self) -> Option<()> {
        self.at = 16;
        self.at = self.word()?;
        let count = self.word().filter(|&count| count < 64)?;
        let sections: Vec<_> =
            (0..count).map(|_| Some((self.take::<16>()?, self.word()?, self.word()?))).collect::<Option<_>>()?;
        sections.iter().try_for_each(|(name, start, _)| {
            self.at = *start;
            let count = self.word()?;
            let (count, lists) = match name.split(|&byte| byte == 0).next()? {
                b"STRINGS" => return self.skip(count, 4),
                b"TOKENS" | b"PATHS" => (count.max(self.word()?), if name[0] == b'P' { 3 } else { 1 }),
                b"FIELDSETS" => (count, 1),
                b"FIELDS" => (count, 2),
                b"SPECS" => (count, 3),
                _ => (count, 0),
            };
            (0..lists).try_for_each(|_| self.compressed(count))
        })
    }

    /// A value is a word of flags, a type and an offset. The cursor is left where it was.
    fn value(&mut self, value: u64, depth: usize) -> Option<()> {
        let [is_array, is_inline, is_compressed] = [63, 62, 61].map(|bit| value >> bit & 1 == 1);
        let (kind, offset) = ((value >> 48) as u8, value & ((1 << 48) - 1));
        if is_inline && !is_array && kind <= kind::DICTIONARY || self.checked.contains_key(&value) {
            return Some(());
        }
        let resume = std::mem::replace(&mut self.at, offset);
        match kind {
            _ if depth > MOST_VALUE_NESTING => None,
            kind::DICTIONARY => self.dictionary(depth),
            kind::TIME_SAMPLES => self.time_samples(depth),
            kind::REFERENCE_EDITS => self.edits(|layer| layer.references(depth)),
            kind::PAYLOAD_EDITS => self.edits(|layer| layer.list(if layer.minor_version < 8 { 8 } else { 24 })),
            _ if kind::EDITS_OF_4_BYTES.contains(&kind) => self.edits(|layer| layer.list(4)),
            _ if kind::EDITS_OF_8_BYTES.contains(&kind) => self.edits(|layer| layer.list(8)),
            _ if kind::VECTORS.contains(&kind) => self.list(4),
            _ if is_array && offset != 0 => self.array(kind, is_compressed),
            _ => Some(()),
        }?;
        self.checked.insert(value, offset..self.at);
        self.at = resume;
        Some(())
    }

    fn array(&mut self, kind: u8, is_compressed: bool) -> Option<()> {
        self.skip(u64::from(self.minor_version < 5), 4)?;
        let count = if self.minor_version < 7 { u32::from_le_bytes(self.take()?).into() } else { self.word()? };
        match kind {
            kind::INT..=kind::UINT64 if is_compressed && count >= 4 => self.compressed(count),
            kind::HALF..=kind::DOUBLE | kind::TIME_CODE if is_compressed && count >= 4 => {
                // A table of the distinct values, at 2, 4 or 8 bytes each.
                if self.take()? == *b"t" {
                    let table = u32::from_le_bytes(self.take()?).into();
                    self.skip(table, 2 << (kind.min(kind::DOUBLE) - kind::HALF))?;
                }
                self.compressed(count)
            }
            kind::VEC2F => self.skip(count, 8),
            kind::VEC3F => self.skip(count, 12),
            _ => self.skip(count, 1),
        }
    }

    /// An empty spline is stored in its value's own word.
    fn spline(&mut self, value: u64) -> Option<Rc<[u8]>> {
        self.at = value & ((1 << 48) - 1);
        let size = if value >> 62 & 1 == 1 { 0 } else { self.word()? };
        self.spline_bytes = self.spline_bytes.checked_add(size).filter(|&total| total <= self.length)?;
        let mut bytes = vec![0; size as usize];
        read_at(&mut self.reader, self.at, &mut bytes).ok()?;
        Some(bytes.into())
    }

    /// Follows an offset that counts from its own place.
    fn jump(&mut self) -> Option<()> {
        let from = self.at;
        self.at = from.checked_add_signed(self.take().map(i64::from_le_bytes)?).filter(|&to| to > from)?;
        Some(())
    }

    fn nested_value(&mut self, depth: usize) -> Option<()> {
        let value = self.word()?;
        self.pinned_value(value, depth + 1)
    }

    fn pinned_value(&mut self, value: u64, depth: usize) -> Option<()> {
        self.pinned.insert(value);
        self.value(value, depth)
    }

    fn dictionary(&mut self, depth: usize) -> Option<()> {
        (0..self.word()?).try_for_each(|_| {
            self.skip(1, 4)?;
            self.jump()?;
            self.nested_value(depth)
        })
    }

    fn time_samples(&mut self, depth: usize) -> Option<()> {
        self.jump()?;
        self.nested_value(depth)?;
        self.jump()?;
        let samples: Vec<_> = (0..self.word()?).map(|_| Some((self.at, self.word()?))).collect::<Option<_>>()?;
        let is_array =
            |word: u64| word >> 63 == 1 && [kind::INT, kind::VEC2F, kind::VEC3F].contains(&((word >> 48) as u8));
        if samples.len() < 2 || !samples.iter().all(|&(_, word)| is_array(word)) {
            return samples.iter().try_for_each(|&(_, word)| self.pinned_value(word, depth + 1));
        }
        self.samples.extend(&samples);
        (self.samples.len() as u64 <= self.length / 8).then_some(())?;
        samples.iter().try_for_each(|&(_, word)| self.value(word, depth + 1))
    }

    fn references(&mut self, depth: usize) -> Option<()> {
        (0..self.word()?).try_for_each(|_| self.skip(1, 24).and_then(|()| self.dictionary(depth)))
    }

    /// A byte whose bits 1 to 6 say which lists follow.
    fn edits(&mut self, list: impl Fn(&mut Self) -> Option<()>) -> Option<()> {
        let [lists] = self.take()?;
        (0..(lists & 0x7E).count_ones()).try_for_each(|_| list(self))
    }
}
