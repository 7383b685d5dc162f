//! A parsed glTF file with its buffers loaded.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use vatforge_core::{
    Context, Error, MAX_FILE_BYTES, Result, SideFiles, excerpt, hash_bytes, parse_json, relative_path,
};

use crate::compression::names::is_unneeded_fallback;
use crate::container;
use crate::json::{self, Root, Whole};

/// Accessors can overlap or have no data at all, so what they decode to is capped in proportion to the input.
const DECODED_BYTES_FREE: u64 = 64 << 20;
const DECODED_BYTES_PER_INPUT_BYTE: u64 = 32;
/// Decompressed data adds to the cap: a byte may become a float, and an accessor may be read more than once.
const DECODED_BYTES_PER_DECOMPRESSED_BYTE: u64 = 8;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// A file that was read because the document names it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SideFile {
    /// The path is relative to the document, and has forward slashes.
    pub path: String,
    pub hash: String,
}

enum Buffer {
    Chunk(Range<usize>),
    Loaded(Vec<u8>),
    /// It has neither a URI nor a chunk, which is an error only once something reads it.
    Absent,
}

pub struct Document<'a> {
    pub root: Root,
    bytes: &'a [u8],
    buffers: Vec<Buffer>,
    files: &'a dyn SideFiles,
    side_files: RefCell<Vec<SideFile>>,
    input_bytes: Cell<u64>,
    decoded_bytes: Cell<u64>,
    decompressed_bytes: u64,
}

impl<'a> Document<'a> {
    pub(crate) fn load_as_stored(bytes: &'a [u8], files: &'a dyn SideFiles) -> Result<Self> {
        let chunks = container::split(bytes)?;
        let root: Root =
            parse_json(&bytes[chunks.json.clone()]).map_err(|error| explain_version(error, &bytes[chunks.json]))?;
        check_version(&root.asset.version)?;
        let mut document = Self {
            root,
            bytes,
            buffers: Vec::new(),
            files,
            side_files: RefCell::default(),
            input_bytes: Cell::new(bytes.len() as u64),
            decoded_bytes: Cell::new(0),
            decompressed_bytes: 0,
        };
        document.buffers = (document.root.buffers.iter().enumerate())
            .map(|(index, buffer)| {
                let chunk = chunks.binary.clone().filter(|_| index == 0);
                document.load_buffer(buffer, chunk).at(format_args!("buffers[{index}]"))
            })
            .collect::<Result<_>>()?;
        Ok(document)
    }

    /// The side files read so far, each once.
    pub fn side_files(&self) -> Vec<SideFile> {
        self.side_files.borrow().clone()
    }

    fn load_buffer(&self, buffer: &json::Buffer, chunk: Option<Range<usize>>) -> Result<Buffer> {
        let (length, loaded) = match (&buffer.uri, chunk) {
            (Some(_), _) if is_unneeded_fallback(buffer) => return Ok(Buffer::Absent),
            (Some(uri), _) => {
                let bytes = self.load_uri(uri)?;
                (bytes.len(), Buffer::Loaded(bytes))
            }
            (None, Some(chunk)) => (chunk.len(), Buffer::Chunk(chunk)),
            (None, None) => return Ok(Buffer::Absent),
        };
        if length < buffer.byte_length.0 {
            let cause = format!("the buffer is truncated: it has {length} bytes and needs {}", buffer.byte_length);
            return Err(Error::new(cause, "copy or export the model and its side files again"));
        }
        Ok(loaded)
    }

    /// The bytes of a data URI or of a side file.
    pub(crate) fn load_uri(&self, uri: &str) -> Result<Vec<u8>> {
        if is_data_uri(uri) {
            return decode_data_uri(uri);
        }
        let (path, bytes) = self.find_side_file(uri)?;
        self.accept_side_file(path, &bytes)?;
        Ok(bytes)
    }

    /// The path and the bytes of the file that a URI names.
    pub(crate) fn find_side_file(&self, uri: &str) -> Result<(String, Vec<u8>)> {
        let path = relative_path(&percent_decode_str(uri).decode_utf8().unwrap_or(uri.into()))?;
        // Some exporters do not escape names, so a percent sign may be meant literally.
        match self.files.read(&path) {
            Ok(bytes) => Ok((path, bytes)),
            Err(error) => relative_path(uri).and_then(|raw| Ok((raw.clone(), self.files.read(&raw)?))).or(Err(error)),
        }
    }

    /// Records a side file as one of the document's inputs.
    pub(crate) fn accept_side_file(&self, path: String, bytes: &[u8]) -> Result<()> {
        container::refuse_placeholder(bytes).at(format_args!("side file {}", excerpt(&path)))?;
        let file = SideFile { path, hash: hash_bytes(bytes) };
        let mut known = self.side_files.borrow_mut();
        let is_new_content = known.iter().all(|other| other.hash != file.hash);
        if !known.contains(&file) {
            known.push(file);
        }
        if !is_new_content {
            return self.charge(bytes.len() as u64);
        }
        self.input_bytes.set(self.input_bytes.get() + bytes.len() as u64);
        if self.input_bytes.get() > MAX_FILE_BYTES {
            return Err(Error::new(
                "the model and its side files exceed 4 GiB",
                "split the model, or shrink its images",
            ));
        }
        Ok(())
    }

    /// Accounts for memory that is about to be allocated on the file's word.
    pub fn charge(&self, bytes: u64) -> Result<()> {
        let limit = DECODED_BYTES_FREE
            + DECODED_BYTES_PER_INPUT_BYTE * self.input_bytes.get()
            + DECODED_BYTES_PER_DECOMPRESSED_BYTE * self.decompressed_bytes;
        let total = self.decoded_bytes.get().saturating_add(bytes);
        if total > limit {
            return Err(Error::malformed(format!(
                "it would take the decoded data to {} MiB, too large for a file of this size (the limit is {} MiB)",
                total >> 20,
                limit >> 20
            )));
        }
        self.decoded_bytes.set(total);
        Ok(())
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: Whole) -> Result<(&[u8], Option<usize>)> {
        let view = index.pick(&self.root.buffer_views, "bufferViews")?;
        let bytes = self.buffer_range(view.buffer, view.byte_offset, view.byte_length);
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0);
        Ok((bytes.at(format_args!("bufferViews[{index}]"))?, stride))
    }

    pub(crate) fn buffer_range(&self, buffer: Whole, offset: Whole, length: Whole) -> Result<&[u8]> {
        let bytes = match buffer.pick(&self.buffers, "buffers")? {
            Buffer::Chunk(range) => &self.bytes[range.clone()],
            Buffer::Loaded(bytes) => bytes,
            Buffer::Absent => return Err(Error::malformed(format!("buffers[{buffer}] has no data"))),
        };
        bytes.get(offset.0..offset.0.saturating_add(length.0)).ok_or_else(|| {
            Error::malformed(format!("{length} bytes from {offset} run past the end of a buffer of {}", bytes.len()))
        })
    }
}

impl Document<'_> {
    /// How many more bytes the compressed data may expand to.
    pub(crate) fn room_to_decompress(&self) -> u64 {
        const FREE: u64 = 128 << 20;
        const PER_INPUT_BYTE: u64 = 256;
        (FREE + PER_INPUT_BYTE * self.input_bytes.get()).min(MAX_FILE_BYTES).saturating_sub(self.decompressed_bytes)
    }

    /// Keeps decompressed bytes as a buffer of their own, and gives a view of them.
    pub(crate) fn adopt(&mut self, bytes: Vec<u8>) -> json::BufferView {
        let (buffer, byte_length) = (Whole(self.buffers.len()), Whole(bytes.len()));
        self.decompressed_bytes += bytes.len() as u64;
        self.buffers.push(Buffer::Loaded(bytes));
        json::BufferView { buffer, byte_length, ..Default::default() }
    }
}

fn check_version(version: &Value) -> Result<()> {
    let version = match version {
        Value::Null => {
            let remedy = "give a model, such as a .glb or .gltf of glTF 2.0";
            return Err(Error::new("there is no version, so this JSON is not glTF", remedy).at("asset.version"));
        }
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let cause = match version.split('.').next() {
        Some("2") => return Ok(()),
        Some("1") => format!("this is glTF 1 (glTF version {}), and only glTF 2 is read", excerpt(&version)),
        _ => format!("this is glTF version {}, and only glTF 2 is read", excerpt(&version)),
    };
    Err(Error::new(cause, container::UPGRADE).at("asset.version"))
}

/// glTF 1, and JSON that is no glTF at all, fail to parse long before the version is looked at.
fn explain_version(error: Error, json: &[u8]) -> Error {
    let Ok(any) = parse_json::<Value>(json) else { return error };
    let version = &any["asset"]["version"];
    // glTF 1 needs no version, and keeps in objects what glTF 2 keeps in arrays.
    if version.is_null() && ["accessors", "bufferViews"].iter().any(|list| any[list].is_object()) {
        return Error::new("this is glTF 1, and only glTF 2 is read", container::UPGRADE);
    }
    check_version(version).err().unwrap_or(error)
}

pub(crate) fn is_data_uri(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

fn decode_data_uri(uri: &str) -> Result<Vec<u8>> {
    let (kind, data) = uri.split_once(',').ok_or_else(|| Error::malformed("the data URI has no comma"))?;
    let data = std::borrow::Cow::<[u8]>::from(percent_decode_str(data));
    if !kind.ends_with(";base64") {
        return Ok(data.into_owned());
    }
    let unwrapped = || data.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>();
    (BASE64.decode(&data).or_else(|_| BASE64.decode(unwrapped())))
        .map_err(|error| Error::malformed(format!("the data URI is not valid base64 ({error})")))
}
