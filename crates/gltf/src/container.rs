//! Finds the JSON and the binary chunk in a file, and says what a file is when it is not glTF.

use std::ops::Range;

use vatforge_core::{Error, Result};

pub(crate) const MAGIC: &[u8; 4] = b"glTF";
pub(crate) const JSON_CHUNK: &[u8; 4] = b"JSON";
pub(crate) const BINARY_CHUNK: &[u8; 4] = b"BIN\0";
pub(crate) const UPGRADE: &str = "export the model as glTF 2.0, or convert the file to it";

pub(crate) struct Chunks {
    pub json: Range<usize>,
    pub binary: Option<Range<usize>>,
}

pub(crate) fn split(bytes: &[u8]) -> Result<Chunks> {
    if bytes.starts_with(MAGIC) {
        return split_glb(bytes);
    }
    refuse_placeholder(bytes)?;
    if !encoding_rs::UTF_8.decode(bytes).0.trim_start().starts_with('{') {
        return Err(Error::new("this is not a glTF file", "export the model as glTF 2.0 (.glb or .gltf)"));
    }
    Ok(Chunks { json: 0..bytes.len(), binary: None })
}

/// Refuses what version control and downloads leave in place of a real file.
pub fn refuse_placeholder(bytes: &[u8]) -> Result<()> {
    let head = bytes[..bytes.len().min(64)].trim_ascii_start().to_ascii_lowercase();
    if bytes.is_empty() {
        Err(Error::new("the file is empty", "copy or export it again"))
    } else if head.starts_with(b"version https://git-lfs") {
        Err(Error::new("this is a Git LFS pointer, not the file itself", "run `git lfs pull`"))
    } else if head.starts_with(b"<!doctype html") || head.starts_with(b"<html") {
        Err(Error::new("this is a web page, not the file itself", "download the raw file"))
    } else {
        Ok(())
    }
}

fn split_glb(bytes: &[u8]) -> Result<Chunks> {
    let word = |at: usize| bytes.get(at..).and_then(<[u8]>::first_chunk).map(|word| u32::from_le_bytes(*word) as usize);
    let truncated = |needed: usize| {
        let cause = format!("the file is truncated: it has {} bytes and needs {needed}", bytes.len());
        Error::new(cause, "copy, download or export it again")
    };
    let (Some(version), Some(length)) = (word(4), word(8)) else { return Err(truncated(12).at("GLB header")) };
    if version != 2 {
        let cause = format!("this is glTF {version} (GLB version {version}), and only glTF 2 is read");
        return Err(Error::new(cause, UPGRADE).at("GLB header"));
    }
    if length > bytes.len() {
        return Err(truncated(length).at("GLB header"));
    }
    let (mut json, mut binary, mut at) = (None, None, 12);
    while at + 8 <= length {
        let start = at + 8;
        let end = start.saturating_add(word(at).unwrap_or(0));
        if end > bytes.len() {
            return Err(truncated(end).at(format_args!("GLB chunk at byte {at}")));
        }
        match &bytes[at + 4..start] {
            kind if kind == JSON_CHUNK => json = json.or(Some(start..end)),
            kind if kind == BINARY_CHUNK => binary = binary.or(Some(start..end)),
            _ => {}
        }
        at = end;
    }
    let json = json.ok_or_else(|| Error::malformed("there is no JSON chunk").at("GLB header"))?;
    Ok(Chunks { json, binary })
}
