//! Writes a set of files under temporary names and renames them together, so that a failure leaves the old ones whole.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Cursor, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::{Error, ErrorKind, Hasher, Result, Stamp, excerpt, hash_bytes, hash_file};

use crate::claim::Claim;
use crate::files::holds_something;

fn failed(path: &Path, error: &io::Error) -> Error {
    Error::write(format!("cannot write here ({error})"), "check the path, its permissions and the free space")
        .in_file(path)
}

/// Checks that a name is one file's name, and usable on Linux, macOS and Windows alike.
pub fn check_file_name(name: &str) -> Result<()> {
    let is_forbidden = |letter: char| letter.is_control() || r#"/\:*?"<>|"#.contains(letter);
    if name.is_empty() || name.len() > 255 || name.ends_with(['.', ' ']) || name.contains(is_forbidden) {
        let remedy = r#"use a short name without a folder, a final dot or any of / \ : * ? " < > |"#;
        return Err(Error::new(format!("{} is not a plain file name", excerpt(name)), remedy));
    }
    Ok(())
}

/// Files on their way into one folder. Dropping it without [`Self::commit`] removes every trace.
pub struct Staging {
    folder: PathBuf,
    inputs: Vec<PathBuf>,
    staged: Vec<(Temporary, String)>,
    claim: Option<Claim>,
    /// Takes the place of the folder.
    memory: Option<BTreeMap<String, Vec<u8>>>,
    hashes: BTreeMap<String, String>,
    bytes: u64,
    /// The deepest folder comes last.
    made_folders: Vec<PathBuf>,
}

impl Staging {
    /// `inputs` are files that must never be replaced or removed.
    pub fn new(folder: &Path, inputs: &[PathBuf]) -> Self {
        Self {
            folder: folder.to_owned(),
            inputs: inputs.iter().filter_map(|input| input.canonicalize().ok()).collect(),
            staged: Vec::new(),
            claim: None,
            memory: None,
            hashes: BTreeMap::new(),
            bytes: 0,
            made_folders: Vec::new(),
        }
    }

    /// Touches no disk, and keeps the files for [`Self::take_files`].
    pub fn in_memory() -> Self {
        let mut staging = Self::new(Path::new(""), &[]);
        staging.memory = Some(BTreeMap::new());
        staging
    }

    pub fn take_files(mut self) -> BTreeMap<String, Vec<u8>> {
        self.memory.take().unwrap_or_default()
    }

    /// Where a file will be.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Writes one file in the same careful way.
    pub fn write_one(path: &Path, bytes: &[u8], inputs: &[PathBuf]) -> Result<()> {
        let (mut staging, mut file) = Self::of_file(path, inputs)?;
        file.append(bytes)?;
        staging.add(file)?;
        staging.commit()
    }

    pub(crate) fn of_file(path: &Path, inputs: &[PathBuf]) -> Result<(Self, StagedFile)> {
        let name = path.file_name().ok_or_else(|| failed(path, &io::ErrorKind::IsADirectory.into()))?;
        let mut staging = Self::new(path.parent().unwrap_or(Path::new("")), inputs);
        let file = staging.create(&name.to_string_lossy())?;
        Ok((staging, file))
    }

    /// Starts a file, to be handed back to [`Self::add`]. `name` may have folders, with forward slashes.
    pub fn create(&mut self, name: &str) -> Result<StagedFile> {
        let path = self.path(name);
        let sink = if self.memory.is_some() { Sink::Memory(Cursor::default()) } else { self.temporary_for(&path)? };
        Ok(StagedFile { sink, path, name: name.to_owned(), hasher: Some(Hasher::default()), length: 0 })
    }

    fn temporary_for(&mut self, path: &Path) -> Result<Sink> {
        if self.is_input(path) {
            let error =
                Error::write("the output would overwrite this input file", "choose another output folder or name");
            return Err(error.in_file(path));
        }
        if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            let error =
                Error::write("something that is not a regular file has this name", "move it, or choose another name");
            return Err(error.in_file(path));
        }
        self.make_folder(path.parent().unwrap_or(Path::new("")))?;
        let claim = match &mut self.claim {
            Some(claim) => claim,
            none => none.insert(Claim::new(&self.folder).map_err(|error| failed(path, &error))?),
        };
        let temporary = claim.next_path();
        let file = File::create(&temporary).map_err(|error| failed(path, &error))?;
        Ok(Sink::Disk(file, Temporary(temporary)))
    }

    pub fn add(&mut self, staged: StagedFile) -> Result<()> {
        let hash = staged.hasher.map(|hasher| hasher.finish());
        let hash = match staged.sink {
            Sink::Disk(file, temporary) => {
                drop(file);
                let hash = hash
                    .map_or_else(|| hash_file(&temporary.0), Ok)
                    .map_err(|error| error.of_kind(ErrorKind::Write))?;
                self.staged.push((temporary, staged.name.clone()));
                hash
            }
            Sink::Memory(bytes) => {
                let hash = hash.unwrap_or_else(|| hash_bytes(bytes.get_ref()));
                self.memory.get_or_insert_default().insert(staged.name.clone(), bytes.into_inner());
                hash
            }
        };
        self.hashes.insert(staged.name, hash);
        self.bytes += staged.length;
        Ok(())
    }

    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let mut file = self.create(name)?;
        file.append(bytes)?;
        self.add(file)
    }

    /// Forgets every file that was added, so that the writer can start again.
    pub fn discard(&mut self) {
        self.staged.clear();
        self.memory.iter_mut().for_each(BTreeMap::clear);
        self.hashes.clear();
        self.bytes = 0;
    }

    /// The hashes of the files added so far, by name.
    pub fn hashes(&self) -> &BTreeMap<String, String> {
        &self.hashes
    }

    /// The total length of the files added so far.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The files whose place is taken by one with other bytes, and that one's hash if it can be read.
    pub fn occupied(&self) -> BTreeMap<String, Option<String>> {
        let taken = self.hashes.keys().filter(|name| holds_something(&self.path(name)));
        let found = taken.map(|name| (name.clone(), hash_file(&self.path(name)).ok()));
        found.filter(|(name, hash)| hash.as_ref() != self.hashes.get(name)).collect()
    }

    /// A text file that was added, if it can be read back.
    pub fn text(&self, name: &str) -> Option<String> {
        let (temporary, _) = self.staged.iter().find(|(_, staged)| staged == name)?;
        fs::read_to_string(&temporary.0).ok()
    }

    /// Leaves the file that is in this one's place.
    pub fn withdraw(&mut self, name: &str) {
        self.staged.retain(|(_, staged)| staged != name);
    }

    /// Marks the files added so far as ours.
    pub fn stamp(&self, kind: &str, source: Option<String>) {
        for (temporary, name) in &self.staged {
            Stamp { kind: kind.into(), hash: self.hashes[name].clone(), source: source.clone() }.write(&temporary.0);
        }
    }

    /// Renames the files in the order in which they were added, so a manifest goes last.
    pub fn commit(self) -> Result<()> {
        Self::commit_all(vec![self])
    }

    /// If one rename fails, those before it are undone.
    pub fn commit_all(mut stagings: Vec<Self>) -> Result<()> {
        let mut done = Vec::new();
        if let Err(error) = stagings.iter_mut().try_for_each(|staging| staging.rename_files(&mut done)) {
            done.into_iter().rev().for_each(Replaced::undo);
            return Err(error);
        }
        stagings.iter_mut().for_each(|staging| staging.made_folders.clear());
        Ok(())
    }

    fn rename_files(&mut self, done: &mut Vec<Replaced>) -> Result<()> {
        let Some(claim) = &mut self.claim else { return Ok(()) };
        for (temporary, name) in &self.staged {
            let path = self.folder.join(name);
            let earlier = path.symlink_metadata().is_ok().then(|| Temporary(claim.next_path()));
            if let Some(Temporary(spare)) = &earlier {
                // The earlier file keeps its name until the rename, so that a kill leaves no gap. FAT has no links.
                let kept = fs::hard_link(&path, spare).or_else(|_| fs::copy(&path, spare).map(drop));
                kept.map_err(|error| failed(&path, &error))?;
            }
            fs::rename(&temporary.0, &path).map_err(|error| failed(&path, &error))?;
            done.push(Replaced { path, earlier });
        }
        Ok(())
    }

    pub fn is_input(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.inputs.contains(&path))
    }

    fn make_folder(&mut self, folder: &Path) -> Result<()> {
        let missing: Vec<_> =
            folder.ancestors().take_while(|path| !path.as_os_str().is_empty() && !path.exists()).collect();
        self.made_folders.extend(missing.into_iter().rev().map(Path::to_owned));
        fs::create_dir_all(folder).map_err(|error| failed(folder, &error))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        self.staged.clear();
        self.claim = None;
        for folder in self.made_folders.iter().rev() {
            // This fails, as it should, when something else has been put there.
            fs::remove_dir(folder).ok();
        }
    }
}

pub struct StagedFile {
    sink: Sink,
    path: PathBuf,
    name: String,
    /// None once bytes that it has seen were overwritten.
    hasher: Option<Hasher>,
    length: u64,
}

impl StagedFile {
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        if let Some(hasher) = &mut self.hasher {
            hasher.update(bytes);
        }
        self.length += bytes.len() as u64;
        self.sink.writer().write_all(bytes).map_err(|error| failed(&self.path, &error))
    }

    /// Overwrites bytes that were appended earlier.
    pub fn patch(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.hasher = None;
        let file = self.sink.writer();
        (file.seek(SeekFrom::Start(offset)).and_then(|_| file.write_all(bytes)))
            .and_then(|()| file.seek(SeekFrom::End(0)).map(drop))
            .map_err(|error| failed(&self.path, &error))
    }

    pub fn length(&self) -> u64 {
        self.length
    }
}

enum Sink {
    Disk(File, Temporary),
    Memory(Cursor<Vec<u8>>),
}

trait Writer: Write + Seek {}

impl<T: Write + Seek> Writer for T {}

impl Sink {
    fn writer(&mut self) -> &mut dyn Writer {
        match self {
            Self::Disk(file, _) => file,
            Self::Memory(bytes) => bytes,
        }
    }
}

/// A file that is in place, and the one that was there before.
struct Replaced {
    path: PathBuf,
    earlier: Option<Temporary>,
}

impl Replaced {
    /// The failure that led here is the one to report.
    fn undo(self) {
        match self.earlier {
            // Renaming has just failed once, and may again.
            Some(earlier) => fs::rename(&earlier.0, &self.path).or_else(|_| fs::copy(&earlier.0, &self.path).map(drop)),
            None => fs::remove_file(&self.path),
        }
        .ok();
    }
}

struct Temporary(PathBuf);

impl Drop for Temporary {
    fn drop(&mut self) {
        // After a commit there is nothing left under this name.
        fs::remove_file(&self.0).ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_abandoned_write_leaves_nothing() {
        let folder = tempfile::tempdir().unwrap();
        Staging::new(&folder.path().join("new/deep"), &[]).write("a.bin", b"1").unwrap();
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }

    #[test]
    fn a_failed_rename_puts_the_earlier_files_back() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("old"), b"1").unwrap();
        let mut staging = Staging::new(folder.path(), &[]);
        ["old", "new", "gone/last"].iter().for_each(|name| staging.write(name, b"2").unwrap());
        fs::remove_dir(folder.path().join("gone")).unwrap();
        assert_eq!(staging.commit().unwrap_err().kind, ErrorKind::Write);
        assert_eq!(fs::read(folder.path().join("old")).unwrap(), b"1");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
