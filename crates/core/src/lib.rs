//! What every part of vatforge shares: errors, findings, files and their staging, hashes, text and workers.
//!
//! Nothing here knows about animation. This crate is internal. The stable API is the `vatforge` crate.

mod byte_size;
mod choice;
mod claim;
mod error;
mod files;
mod finding;
mod hash;
mod kd_tree;
mod length;
pub mod lenient;
pub mod names;
mod nearest;
mod output;
mod progress;
mod require;
mod rule;
mod staging;
mod stamp;
mod text;
mod union_find;
mod walk;
mod wording;
mod workers;
#[cfg(feature = "yaml")]
pub mod yaml;

pub use byte_size::ByteSize;
pub use error::{Context, Error, ErrorKind, Result, Retry};
pub use files::{
    Folder, MAX_FILE_BYTES, SideFiles, file_name, head_has, open_file, path_from, read_file, read_head, relative_path,
};
pub use finding::Finding;
pub use hash::{Hasher, hash_bytes, hash_file};
pub use kd_tree::{KdTree, squared_distance};
pub use length::{Length, describe_length};
pub use nearest::{nearest, suggest};
pub use output::{OutputKind, in_the_way};
pub use progress::{Monitor, Progress};
pub use require::{require, require_within};
pub use rule::{Rule, Severity};
pub use staging::{StagedFile, Staging, check_file_name};
pub use stamp::Stamp;
pub use text::{decode_text, excerpt, parse_json};
pub use union_find::UnionFind;
pub use walk::{walk, walk_where};
pub use wording::{PLURALS, Spelling, Wording};
pub use workers::{InOrder, Workers};
