//! The container: groups that list their children, and blocks of bytes.

use std::fs::File;
use std::io;

use vatforge_core::{Error, Result};

use crate::MAX_BLOCK_BYTES;

const DATA_BIT: u64 = 1 << 63;
/// A block's size and this much of it are fetched in one read, which covers a whole matrix.
const FIRST_READ_BYTES: usize = 256;

/// Where a group or a block is. Writers store equal arrays once, so equal links mean equal values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Link(pub u64);

impl Link {
    pub fn is_data(self) -> bool {
        self.0 & DATA_BIT != 0
    }

    /// An empty group or block is at zero.
    fn offset(self) -> u64 {
        self.0 & !DATA_BIT
    }
}

#[derive(Debug)]
pub(crate) struct Container {
    pub file: File,
    pub length: u64,
}

pub(crate) fn damaged(detail: impl std::fmt::Display) -> Error {
    Error::new(format!("the archive is damaged: {detail}"), "copy or export it again, and let the export finish")
}

impl Container {
    pub fn read(&self, offset: u64, count: u64) -> Result<Vec<u8>> {
        if offset.checked_add(count).is_none_or(|end| end > self.length) {
            return Err(damaged(format!("it has {} bytes, and needs {count} at byte {offset}", self.length)));
        }
        if count > MAX_BLOCK_BYTES {
            let cause = format!("one sample has {count} bytes, over the limit of {MAX_BLOCK_BYTES}");
            return Err(Error::new(cause, "split or simplify the model"));
        }
        let mut bytes = vec![0; count as usize];
        read_exact_at(&self.file, &mut bytes, offset).map_err(|error| {
            Error::new(format!("the file cannot be read ({error})"), "check that nothing else is writing or moving it")
        })?;
        Ok(bytes)
    }

    pub fn children(&self, group: Link) -> Result<Vec<Link>> {
        if group.is_data() {
            return Err(damaged("a block is where a group should be"));
        }
        let bytes = self.counted(group.offset(), 8)?;
        Ok(bytes.as_chunks().0.iter().map(|&word| Link(u64::from_le_bytes(word))).collect())
    }

    pub fn block(&self, block: Link) -> Result<Vec<u8>> {
        self.counted(data_offset(block)?, 1)
    }

    pub fn block_size(&self, block: Link) -> Result<u64> {
        match data_offset(block)? {
            0 => Ok(0),
            offset => Cursor(&self.read(offset, 8)?).unsigned(8),
        }
    }

    /// The items that follow a count.
    fn counted(&self, offset: u64, item_bytes: u64) -> Result<Vec<u8>> {
        if offset == 0 {
            return Ok(Vec::new());
        }
        let head = self.read(offset, self.length.saturating_sub(offset).clamp(8, FIRST_READ_BYTES as u64))?;
        let mut cursor = Cursor(&head);
        let size = cursor.unsigned(8)?.saturating_mul(item_bytes);
        if size <= cursor.0.len() as u64 { Ok(cursor.0[..size as usize].to_vec()) } else { self.read(offset + 8, size) }
    }
}

fn data_offset(block: Link) -> Result<u64> {
    if block.is_data() { Ok(block.offset()) } else { Err(damaged("a group is where a block should be")) }
}

#[cfg(unix)]
fn read_exact_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

/// Threads share the file's position here, so they take turns.
#[cfg(not(unix))]
fn read_exact_at(mut file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    use std::io::{Read, Seek};
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = TURN.lock();
    file.seek(io::SeekFrom::Start(offset))?;
    file.read_exact(bytes)
}

/// The bytes of a block that have not been read yet.
pub(crate) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    pub fn take(&mut self, count: u64) -> Result<&'a [u8]> {
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        self.0.split_off(..count).ok_or_else(|| damaged("a header ends too soon"))
    }

    /// A little-endian number of up to eight bytes.
    pub fn unsigned(&mut self, bytes: u64) -> Result<u64> {
        Ok(self.take(bytes)?.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    pub fn double(&mut self) -> Result<f64> {
        self.unsigned(8).map(f64::from_bits)
    }

    /// Text that follows its length.
    pub fn text(&mut self, length_bytes: u64) -> Result<String> {
        let length = self.unsigned(length_bytes)?;
        Ok(String::from_utf8_lossy(self.take(length)?).into_owned())
    }
}
