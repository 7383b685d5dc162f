//! What every reader in vatforge shares: one error shape, guarded file access, text decoding and hashes.
//!
//! This crate is internal. The stable API is the `vatforge` crate.

mod error;
mod files;
mod hash;
mod nearest;
mod text;
#[cfg(feature = "yaml")]
pub mod yaml;

pub use error::{Context, Error, Result};
pub use files::{Folder, MAX_FILE_BYTES, SideFiles, file_name, open_file, read_file, relative_path};
pub use hash::{Hasher, hash_bytes, hash_file};
pub use nearest::{nearest, suggest};
pub use text::{decode_text, excerpt, parse_json};
