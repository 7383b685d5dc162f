//! Names temporary files, and clears away those of a process that was killed.
//!
//! A writer keeps an empty `.vatforge-PID-N.tmp` locked while it has files called `.vatforge-PID-N.K.tmp`. The system
//! drops the lock however the process ends. The process id alone would prove nothing: containers and machines that
//! share a folder have the same ones.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

const PREFIX: &str = ".vatforge-";

pub(crate) struct Claim {
    path: PathBuf,
    _lock: File,
    files: usize,
}

impl Claim {
    pub fn new(folder: &Path) -> io::Result<Self> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        // Once is enough, and a build writes to one folder thousands of times.
        static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
        if SWEPT.lock().unwrap_or_else(PoisonError::into_inner).insert(folder.to_owned()) {
            sweep(folder);
        }
        loop {
            let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
            let path = folder.join(format!("{PREFIX}{}-{serial}.tmp", std::process::id()));
            let lock = match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                other => other?,
            };
            // Where locks do not work, nobody can sweep either.
            lock.lock().ok();
            // Another process may have swept it before it was locked.
            if path.try_exists()? {
                return Ok(Self { path, _lock: lock, files: 0 });
            }
        }
    }

    pub fn next_path(&mut self) -> PathBuf {
        self.files += 1;
        self.path.with_extension(format!("{}.tmp", self.files))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}

/// Failing to tidy up is no reason to fail a write.
fn sweep(folder: &Path) {
    let folder = Path::new(".").join(folder);
    for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
        let Some(claim) = entry.file_name().to_str().and_then(claim_of) else { continue };
        let lock = File::options().write(true).open(folder.join(claim));
        let is_abandoned = match &lock {
            Ok(lock) => lock.try_lock().is_ok(),
            Err(error) => error.kind() == ErrorKind::NotFound,
        };
        if is_abandoned {
            fs::remove_file(entry.path()).ok();
        }
    }
}

/// The name of the claim that a temporary file belongs to, or is.
fn claim_of(name: &str) -> Option<String> {
    let numbers = name.strip_prefix(PREFIX)?.strip_suffix(".tmp")?;
    let (owner, file) = numbers.split_once('.').unwrap_or((numbers, "0"));
    let (process, serial) = owner.split_once('-')?;
    let is_ours = [process, serial, file].iter().all(|number| number.parse::<u64>().is_ok());
    is_ours.then(|| format!("{PREFIX}{owner}.tmp"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_only_what_nobody_is_writing() {
        let folder = tempfile::tempdir().unwrap();
        let mut living = Claim::new(folder.path()).unwrap();
        let kept = [living.next_path(), folder.path().join(".vatforge-my-notes.tmp")];
        let abandoned = [".vatforge-1-7.tmp", ".vatforge-1-7.2.tmp", ".vatforge-1-8.1.tmp"];
        let abandoned = abandoned.map(|name| folder.path().join(name));
        kept.iter().chain(&abandoned).for_each(|path| fs::write(path, b"1").unwrap());
        sweep(folder.path());
        assert!(kept.iter().chain([&living.path]).all(|path| path.exists()));
        assert!(!abandoned.iter().any(|path| path.exists()));
    }
}
