//! Writes a set of files under temporary names and renames them together, so that a failure leaves the old ones whole.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Cursor, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use crate::{Error, ErrorKind, Hasher, Result, excerpt, hash_bytes, hash_file};

use crate::claim::Claim;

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
    staged: Vec<(Temporary, PathBuf)>,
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
        let name = path.file_name().ok_or_else(|| failed(path, &io::ErrorKind::IsADirectory.into()))?;
        let mut staging = Self::new(path.parent().unwrap_or(Path::new("")), inputs);
        staging.write(&name.to_string_lossy(), bytes)?;
        staging.commit()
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
                self.staged.push((temporary, staged.path));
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

    /// Renames the files in the order in which they were added, so a manifest goes last.
    pub fn commit(self) -> Result<()> {
        self.commit_replacing(&BTreeMap::new())
    }

    /// Commits, then removes those of an earlier package's files that were not replaced and that nobody has changed.
    pub fn commit_replacing(mut self, earlier_hashes: &BTreeMap<String, String>) -> Result<()> {
        for (temporary, path) in &self.staged {
            fs::rename(&temporary.0, path).map_err(|error| failed(path, &error))?;
        }
        self.made_folders.clear();
        for (name, hash) in earlier_hashes.iter().filter(|(name, _)| !self.hashes.contains_key(*name)) {
            let path = self.folder.join(name);
            if check_file_name(name).is_ok()
                && !self.is_input(&path)
                && hash_file(&path).is_ok_and(|found| found == *hash)
            {
                // The new package is complete, so a leftover is no reason to fail.
                fs::remove_file(path).ok();
            }
        }
        Ok(())
    }

    fn is_input(&self, path: &Path) -> bool {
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
    fn only_unchanged_leftovers_are_removed() {
        let folder = tempfile::tempdir().unwrap();
        let mut first = Staging::new(folder.path(), &[]);
        ["old", "edited"].iter().for_each(|name| first.write(name, b"1").unwrap());
        let earlier = first.hashes().clone();
        first.commit().unwrap();
        fs::write(folder.path().join("edited"), b"2").unwrap();
        Staging::new(folder.path(), &[]).commit_replacing(&earlier).unwrap();
        assert_eq!(["old", "edited"].map(|name| folder.path().join(name).exists()), [false, true]);
    }
}
