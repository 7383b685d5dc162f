//! One file.

use std::sync::Arc;

use foldhash::HashMap;
use vatforge_core::{Context, Error, Result};

use crate::value::Value;
use crate::{BINARY_MAGIC, BLOSC_MAGIC, Detail, binary, blosc, text};

#[derive(Debug)]
pub struct Geometry {
    pub detail: Arc<Detail>,
    /// The time at which Houdini wrote this frame, in seconds. Not every file has it.
    pub time: Option<f64>,
    /// The details that packed primitives draw, at any depth.
    pub(crate) embedded: HashMap<Arc<str>, Arc<Detail>>,
}

impl Geometry {
    /// Goes by the first bytes, whatever the file is called.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut record = match bytes.strip_prefix(BLOSC_MAGIC) {
            Some(compressed) => decode(&blosc::decompress(compressed)?)?,
            None => decode(bytes)?,
        };
        let time = record.get("info").and_then(|info| info.get("time")?.number());
        let mut embedded = HashMap::default();
        let detail = read_detail(&mut record, &mut embedded)?;
        Ok(Self { detail, time, embedded })
    }
}

fn decode(bytes: &[u8]) -> Result<Value> {
    if let Some(tokens) = bytes.strip_prefix(BINARY_MAGIC) {
        return binary::parse(tokens);
    }
    let cause = match bytes.trim_ascii_start() {
        [b'[', ..] => return text::parse(bytes),
        [] => "the file is empty",
        [b'B', b'g', b'e', b'o', ..] | [b'P', b'G', b'E', b'O', ..] => {
            "this is Houdini's classic geometry format, from before version 12"
        }
        [0x1F, 0x8B, ..] => "this file is compressed with gzip",
        _ => "this is not Houdini geometry",
    };
    Err(Error::new(cause, "save it from Houdini as .bgeo.sc, .bgeo or .geo"))
}

fn read_detail(record: &mut Value, embedded: &mut HashMap<Arc<str>, Arc<Detail>>) -> Result<Arc<Detail>> {
    // Each entry is a kind of data, its key and the data itself. The names of primitive types stand between them.
    for entry in record.take("sharedprimitivedata").into_items() {
        if let [kind, Value::Text(key), inner] = &mut entry.into_items()[..]
            && kind.text() == Some("gu:embeddedgeo")
        {
            let detail = read_detail(inner, embedded).at("packed geometry")?;
            embedded.insert(key.clone(), detail);
        }
    }
    Detail::parse(record).map(Arc::new)
}
