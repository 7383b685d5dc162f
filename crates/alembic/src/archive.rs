//! An open file, and the tables that all its objects share.

use std::path::Path;
use std::sync::Arc;

use vatforge_core::{Error, Result, open_file};

use crate::Metadata;
use crate::ogawa::{Container, Cursor, Link, damaged};
use crate::sampling::Sampling;

pub const OGAWA_MAGIC: &[u8] = b"Ogawa";
pub const HDF5_MAGIC: &[u8] = b"\x89HDF";

const HEADER_BYTES: u64 = 16;
const FINISHED: u8 = 0xFF;
/// In place of an index, this says that the metadata follows.
const INLINE_METADATA: u64 = 255;

#[derive(Debug)]
pub struct Archive {
    pub metadata: Metadata,
    pub(crate) container: Container,
    pub(crate) samplings: Vec<Sampling>,
    pub(crate) top: Link,
    shared_metadata: Vec<Metadata>,
}

impl Archive {
    /// Reads only the tables. The file stays open, and samples are read when they are asked for.
    pub fn open(path: &Path) -> Result<Arc<Self>> {
        let (file, length) = open_file(path)?;
        let container = Container { file, length };
        let root = root_of(&container.read(0, length.min(HEADER_BYTES))?)?;
        let [_, _, top, metadata, samplings, shared, ..] = container.children(root)?[..] else {
            return Err(damaged("its root lacks some of its six parts"));
        };
        let shared = container.block(shared)?;
        let (mut cursor, mut shared_metadata) = (Cursor(&shared), vec![Metadata::default()]);
        while !cursor.0.is_empty() && (shared_metadata.len() as u64) < INLINE_METADATA {
            shared_metadata.push(Metadata(cursor.text(1)?.into()));
        }
        let metadata = Metadata(String::from_utf8_lossy(&container.block(metadata)?).into());
        let samplings = Sampling::parse_all(&container.block(samplings)?)?;
        Ok(Arc::new(Self { metadata, container, samplings, top, shared_metadata }))
    }

    /// Samples a second in the time sampling that has the most.
    pub fn sample_rate(&self) -> Option<f64> {
        self.longest_sampling()?.rate()
    }

    /// The same, if those samples are evenly spaced.
    pub fn even_rate(&self) -> Option<f64> {
        self.longest_sampling().filter(|sampling| sampling.is_even())?.rate()
    }

    fn longest_sampling(&self) -> Option<&Sampling> {
        self.samplings.iter().max_by_key(|sampling| sampling.most_samples)
    }

    /// The metadata that a header names by its index, or holds after a length of `length_bytes`.
    pub(crate) fn metadata_at(&self, index: u64, header: &mut Cursor<'_>, length_bytes: u64) -> Result<Metadata> {
        if index == INLINE_METADATA {
            return Ok(Metadata(header.text(length_bytes)?.into()));
        }
        self.shared_metadata.get(index as usize).cloned().ok_or_else(|| damaged("a header names missing metadata"))
    }
}

fn root_of(header: &[u8]) -> Result<Link> {
    if header.starts_with(HDF5_MAGIC) {
        return Err(Error::new(
            "this Alembic archive is in the old HDF5 container, which vatforge does not read",
            "export it again in the Ogawa format, or convert it with `abcconvert -toOgawa`",
        ));
    }
    let Some(rest) = header.strip_prefix(OGAWA_MAGIC) else {
        return Err(Error::new("this is not an Alembic archive: it does not start with Ogawa", "export it again"));
    };
    let mut cursor = Cursor(rest);
    if cursor.take(3)?[0] != FINISHED {
        return Err(Error::new(
            "the archive was never closed, so its export is still running or was cut short",
            "let the export finish, or export it again",
        ));
    }
    cursor.unsigned(8).map(Link)
}
