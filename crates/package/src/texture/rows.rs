//! The buffers in which rows are encoded.

/// One file's share of a strip.
#[derive(Debug, Clone, Default)]
pub(super) struct Rows {
    /// Samples in the file's own order, row after row.
    pub raw: Vec<u8>,
    pub filtered: Vec<u8>,
    /// Ready to append to the file.
    pub encoded: Vec<u8>,
    /// EXR: the length of each chunk in `encoded`.
    pub chunk_lengths: Vec<usize>,
    /// PNG: the Adler-32 of `filtered`.
    pub adler: u32,
}
