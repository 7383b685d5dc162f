//! The note that marks a file as written by us.
//!
//! It is an extended attribute, or on Windows an alternate stream, so it changes no byte of the file and adds no file to
//! the folder. Git, archives and some file systems drop it, so whoever reads stamps must also do without them.

use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stamp {
    /// What the file was written as, such as `report`.
    pub kind: String,
    /// The file's hash when it was written.
    pub hash: String,
    /// The path of a bake's source, from the output folder.
    pub source: Option<String>,
}

impl Stamp {
    pub fn read(file: &Path) -> Option<Self> {
        #[cfg(unix)]
        let bytes = xattr::get_deref(file, "user.vatforge").ok()??;
        #[cfg(not(unix))]
        let bytes = std::fs::read(format!("{}:vatforge", file.display())).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    /// A file system that cannot hold a stamp is no reason to fail.
    pub fn write(&self, file: &Path) {
        let bytes = serde_json::to_vec(self).expect("a stamp is plain text");
        #[cfg(unix)]
        xattr::set_deref(file, "user.vatforge", &bytes).ok();
        #[cfg(not(unix))]
        std::fs::write(format!("{}:vatforge", file.display()), bytes).ok();
    }
}
