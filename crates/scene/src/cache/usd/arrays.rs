//! Keeps the animated arrays of binary layers on disk.
//!
//! `openusd` loads a whole layer, and decodes every sample of an attribute to answer for one. So it is given a layer in
//! which each such sample is only a ticket, which is a plain number, and the array that a ticket stands for is read when
//! it is wanted.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;
use std::rc::Rc;

use openusd::ar::Asset;
use openusd::sdf::Value;
use openusd::usdc::CrateFile;
use vatforge_core::{Context, Error, Result, open_file};

use super::errors::unreadable;
use super::guard::{Backdated, Survey, backdate, check_binary};
use crate::cache::frames;

/// The flags and type of a double that is stored in its value's own word, as a float32.
const INLINE_DOUBLE: u64 = 1 << 62 | 9 << 48;
/// A float32 counts exactly up to here.
const MOST_TICKETS: usize = 1 << 24;

type Reader = CrateFile<Backdated<BufReader<File>>>;

#[derive(Default)]
pub(super) struct Arrays {
    /// For each ticket, its layer and the word that locates its array.
    tickets: RefCell<Vec<(Rc<Path>, u64)>>,
    /// Only the last layer stays open, because value clips may have thousands.
    open: RefCell<Option<(Rc<Path>, Reader)>>,
}

impl Arrays {
    /// Reads a layer with tickets in place of its animated arrays.
    pub fn load(&self, path: &Path, survey: &Survey) -> Result<Box<dyn Asset>> {
        let (mut file, length) = open_file(path)?;
        // Pages that are never written take no memory.
        let mut bytes: Vec<u8> = bytemuck::allocation::try_zeroed_vec(length as usize)
            .map_err(|()| Error::new("the layer is too large for this machine", "export a PC2 file, or value clips"))?;
        let mut at = 0;
        for gap in survey.unneeded.iter().cloned().chain(std::iter::once(length..length)) {
            if let Some(wanted) = bytes.get_mut(at as usize..gap.start as usize) {
                frames::read_at(&mut file, at, wanted).map_err(frames::unreadable)?;
            }
            at = at.max(gap.end);
        }
        let (layer, mut tickets) = (Rc::<Path>::from(path), self.tickets.borrow_mut());
        crate::limits::check(tickets.len() + survey.samples.len(), MOST_TICKETS, "time samples")?;
        for &(place, word) in &survey.samples {
            let ticket = INLINE_DOUBLE | u64::from((tickets.len() as f32).to_bits());
            bytes[place as usize..][..8].copy_from_slice(&ticket.to_le_bytes());
            tickets.push((layer.clone(), word));
        }
        // In a damaged file, a ticket may have landed on something that was checked.
        check_binary(Cursor::new(&bytes), length)?;
        backdate(&mut bytes, 0);
        Ok(Box::new(Uncopied(Cursor::new(bytes))))
    }

    pub fn fetch(&self, ticket: usize) -> Result<Option<Value>> {
        let Some((layer, word)) = self.tickets.borrow().get(ticket).cloned() else { return Ok(None) };
        let mut open = self.open.borrow_mut();
        let reopen = || CrateFile::open(Backdated::new(BufReader::new(open_file(&layer)?.0))).map_err(unreadable);
        let mut file = open.take().filter(|open| open.0 == layer).map_or_else(reopen, |open| Ok(open.1))?;
        // The library does not export the word's type, so one is borrowed from a field.
        let mut located = file.fields[0].value_rep;
        located.0 = word;
        let value = file.value(located).map_err(unreadable).in_file(&layer)?;
        *open = Some((layer, file));
        Ok(Some(value))
    }
}

/// Hands its bytes over whole, since a copy would write every page.
struct Uncopied(Cursor<Vec<u8>>);

impl Read for Uncopied {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Uncopied {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

impl Asset for Uncopied {
    fn size(&self) -> io::Result<u64> {
        self.0.size()
    }

    fn read_all(&mut self) -> io::Result<Vec<u8>> {
        Ok(std::mem::take(self.0.get_mut()))
    }
}
