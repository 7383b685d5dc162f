//! Outputs that are one file, such as a pose or a report. Each replaces only an unchanged output of its own kind.

use std::path::{Path, PathBuf};

use crate::files::{holds_something, read_head};
use crate::names::list;
use crate::{Error, Result, StagedFile, Staging, Stamp, hash_file};

/// The refusal to replace these files.
pub fn in_the_way(paths: &[PathBuf]) -> Error {
    let names: Vec<String> = paths.iter().map(|path| crate::file_name(path)).collect();
    let cause = format!("the output would replace {}, which vatforge did not write as it is now", list(&names));
    let remedy = "move that away, choose another output, or replace it with --force (in a build, `build --overwrite`)";
    Error::write(cause, remedy).in_file(&paths[0])
}

#[derive(Debug, Clone, Copy)]
pub struct OutputKind {
    pub name: &'static str,
    /// Recognises a file that has no stamp, by its path and its first bytes.
    pub recognises: fn(&Path, &[u8]) -> bool,
}

impl OutputKind {
    /// Whether writing here would destroy something that is not ours.
    pub fn is_blocked(self, path: &Path) -> bool {
        holds_something(path)
            && match Stamp::read(path) {
                Some(stamp) => stamp.kind != self.name || hash_file(path).ok() != Some(stamp.hash),
                None => !(self.recognises)(path, &read_head(path)),
            }
    }

    pub fn require_free(self, path: &Path, force: bool) -> Result<()> {
        if !force && self.is_blocked(path) { Err(in_the_way(&[path.to_owned()])) } else { Ok(()) }
    }

    /// Marks a file that was written without staging.
    pub fn stamp(self, path: &Path) {
        if let Ok(hash) = hash_file(path) {
            Stamp { kind: self.name.into(), hash, source: None }.write(path);
        }
    }

    /// `inputs` are never replaced, even with `force`.
    pub fn stage(
        self,
        path: &Path,
        inputs: &[PathBuf],
        force: bool,
        fill: impl FnOnce(&mut StagedFile) -> Result<()>,
    ) -> Result<Staging> {
        let (mut staging, mut file) = Staging::of_file(path, inputs)?;
        self.require_free(path, force)?;
        fill(&mut file)?;
        staging.add(file)?;
        staging.stamp(self.name, None);
        Ok(staging)
    }

    pub fn write(self, path: &Path, bytes: &[u8], inputs: &[PathBuf], force: bool) -> Result<()> {
        self.stage(path, inputs, force, |file| file.append(bytes))?.commit()
    }
}
