use std::io::{self, BufReader, Write};
use std::path::Path;

use twox_hash::XxHash3_128;

use crate::files::unreadable;
use crate::{Context, Result, open_file};

/// A running hash in the manifest's form, `xxh3-128:` and 32 hex digits. It detects change, not tampering.
#[derive(Default)]
pub struct Hasher(XxHash3_128);

impl Hasher {
    pub fn update(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    pub fn finish(&self) -> String {
        format!("xxh3-128:{:032x}", self.0.finish_128())
    }
}

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn hash_bytes(bytes: &[u8]) -> String {
    let mut hasher = Hasher::default();
    hasher.update(bytes);
    hasher.finish()
}

/// Hashes a file without holding it in memory.
pub fn hash_file(path: &Path) -> Result<String> {
    let (file, length) = open_file(path)?;
    let mut hasher = Hasher::default();
    let mut reader = BufReader::with_capacity(1 << 17, io::Read::take(file, length));
    io::copy(&mut reader, &mut hasher).map_err(unreadable).in_file(path)?;
    Ok(hasher.finish())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_empty_input_has_the_published_hash() {
        assert_eq!(super::hash_bytes(b""), "xxh3-128:99aa06d3014798d86001c324468d497f");
    }
}
