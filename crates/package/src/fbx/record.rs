//! The container of binary FBX 7.4: a tree of named records, each with a list of typed values.

use vatforge_core::{Error, Result};

const MAGIC: &[u8] = b"Kaydara FBX Binary  \0\x1a\0";
pub(super) const VERSION: i32 = 7400;

// Autodesk's reader checks that these three belong together, by a rule that is not public. This is a set that it takes.
pub(super) const CREATION_TIME: &str = "1970-01-01 10:00:00:000";
pub(super) const FILE_ID: [u8; 16] = 0x28b3_2aeb_b624_ccc2_bfc8_b02a_a92b_fcf1_u128.to_be_bytes();
const FOOTER_ID: [u8; 16] = 0xfabc_ab09_d0c8_d466_b176_fb83_1cf7_267e_u128.to_be_bytes();

const FOOTER_MAGIC: [u8; 16] = 0xf85a_8c6a_def5_d97e_ece9_0ce3_758f_290b_u128.to_be_bytes();
const END_OF_LIST: [u8; 13] = [0; 13];

pub(super) struct Record {
    name: &'static str,
    value_count: u32,
    values: Vec<u8>,
    children: Vec<Record>,
}

pub(super) fn record(name: &'static str) -> Record {
    Record { name, value_count: 0, values: Vec::new(), children: Vec::new() }
}

/// The start of an entry of `Properties70`; its values follow.
pub(super) fn property(name: &str, kind: &str, label: &str, flags: &str) -> Record {
    record("P").text(name).text(kind).text(label).text(flags)
}

impl Record {
    fn value(mut self, kind: u8, parts: &[&[u8]]) -> Self {
        self.value_count += 1;
        self.values.push(kind);
        parts.iter().for_each(|part| self.values.extend_from_slice(part));
        self
    }

    pub fn int(self, value: i32) -> Self {
        self.value(b'I', &[&value.to_le_bytes()])
    }

    pub fn id(self, value: i64) -> Self {
        self.value(b'L', &[&value.to_le_bytes()])
    }

    pub fn number(self, value: f64) -> Self {
        self.value(b'D', &[&value.to_le_bytes()])
    }

    pub fn text(self, value: &str) -> Self {
        self.value(b'S', &[&(value.len() as u32).to_le_bytes(), value.as_bytes()])
    }

    pub fn bytes(self, value: &[u8]) -> Self {
        self.value(b'R', &[&(value.len() as u32).to_le_bytes(), value])
    }

    pub fn ints(self, values: impl IntoIterator<Item = i32>) -> Self {
        self.array(b'i', values.into_iter().map(i32::to_le_bytes).collect())
    }

    pub fn numbers(self, values: impl IntoIterator<Item = f64>) -> Self {
        self.array(b'd', values.into_iter().map(f64::to_le_bytes).collect())
    }

    fn array<const N: usize>(self, kind: u8, elements: Vec<[u8; N]>) -> Self {
        const DEFLATED: u32 = 1;
        let data = miniz_oxide::deflate::compress_to_vec_zlib(elements.as_flattened(), 1);
        let head = [elements.len() as u32, DEFLATED, data.len() as u32].map(u32::to_le_bytes);
        self.value(kind, &[head.as_flattened(), &data])
    }

    pub fn with(mut self, children: impl IntoIterator<Item = Record>) -> Self {
        self.children.extend(children);
        self
    }

    fn write(&self, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend([0, self.value_count, self.values.len() as u32].map(u32::to_le_bytes).as_flattened());
        out.push(self.name.len() as u8);
        out.extend(self.name.as_bytes());
        out.extend(&self.values);
        self.children.iter().for_each(|child| child.write(out));
        if !self.children.is_empty() || self.value_count == 0 {
            out.extend(END_OF_LIST);
        }
        let end = out.len() as u32;
        out[start..start + 4].copy_from_slice(&end.to_le_bytes());
    }
}

pub(super) fn to_file(records: &[Record]) -> Result<Vec<u8>> {
    let mut out = [MAGIC, &VERSION.to_le_bytes()].concat();
    records.iter().for_each(|record| record.write(&mut out));
    out.extend([&END_OF_LIST[..], &FOOTER_ID, &[0; 4]].concat());
    out.resize((out.len() + 1).next_multiple_of(16), 0);
    out.extend([&VERSION.to_le_bytes()[..], &[0; 120], &FOOTER_MAGIC].concat());
    if u32::try_from(out.len()).is_err() {
        return Err(Error::new("the FBX would exceed the format's 4 GiB", "use fewer vertices or smaller images"));
    }
    Ok(out)
}
