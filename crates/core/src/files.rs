use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::{Context, Error, Result, excerpt};

/// The most that is read into memory from one file; GLB's own limit.
pub const MAX_FILE_BYTES: u64 = 4 << 30;

/// Opens a regular file and gives its length. Pipes and devices are refused, because they can block or never end.
pub fn open_file(path: &Path) -> Result<(File, u64)> {
    let open = || {
        let metadata = fs::metadata(path).map_err(unreadable)?;
        if !metadata.is_file() {
            let kind = if metadata.is_dir() { "a folder" } else { "a device or pipe" };
            return Err(Error::new(format!("this is {kind}, not a regular file"), "give the path of a file"));
        }
        Ok((File::open(path).map_err(unreadable)?, metadata.len()))
    };
    open().in_file(path)
}

/// Reads a whole regular file of at most `limit` bytes.
pub fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let (file, length) = open_file(path)?;
    if length > limit {
        let cause = format!("the file has {length} bytes, over the limit of {limit}");
        return Err(Error::new(cause, "check that it is the right file, or split it").in_file(path));
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut bytes).map_err(unreadable).in_file(path)?;
    Ok(bytes)
}

/// The start of a file, which tells what wrote it. A file that cannot be read has none.
pub fn read_head(path: &Path) -> Vec<u8> {
    let mut head = Vec::new();
    if let Ok((file, _)) = open_file(path) {
        file.take(1 << 14).read_to_end(&mut head).ok();
    }
    head
}

pub fn head_has(head: &[u8], text: &str) -> bool {
    String::from_utf8_lossy(head).contains(text)
}

/// An empty file, as `mktemp` makes, has nothing to lose, and neither has a device such as `/dev/stdout`.
pub(crate) fn holds_something(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0)
}

/// The way from a folder to a file, with forward slashes, which stays true when a project is moved. Both must exist.
pub fn path_from(folder: &Path, file: &Path) -> Option<String> {
    let folder = Path::new(".").join(folder).canonicalize().ok()?;
    let file = file.canonicalize().ok()?;
    let (steps, rest) =
        folder.ancestors().enumerate().find_map(|(up, top)| Some((up, file.strip_prefix(top).ok()?)))?;
    Some("../".repeat(steps) + &rest.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

pub(crate) fn unreadable(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound => Error::new("the file does not exist", "check the path"),
        _ => Error::new(format!("the file cannot be read ({error})"), "check the path and its permissions"),
    }
}

/// The last component of a path, for recording a file without its folder.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Checks that a path named inside a file is relative, and gives it with forward slashes.
pub fn relative_path(name: &str) -> Result<String> {
    let path = name.replace('\\', "/");
    let has_scheme_or_drive = path.split('/').next().is_some_and(|first| first.contains(':'));
    if path.is_empty() || path.starts_with('/') || has_scheme_or_drive {
        return Err(Error::new(
            format!("{} is not a relative path, and only those are followed", excerpt(name)),
            "export with relative paths, or embed the file",
        ));
    }
    Ok(path)
}

/// Supplies the files that a source names, such as buffers and images.
pub trait SideFiles: Sync {
    /// `path` has passed [`relative_path`].
    fn read(&self, path: &str) -> Result<Vec<u8>>;
}

/// Side files on disk, relative to a folder.
#[derive(Debug, Clone)]
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn beside(file: &Path) -> Self {
        Self(file.parent().unwrap_or(Path::new("")).to_owned())
    }
}

impl SideFiles for Folder {
    fn read(&self, path: &str) -> Result<Vec<u8>> {
        read_file(&self.0.join(path), MAX_FILE_BYTES).map_err(|error| {
            Error::new(
                format!("side file {}: {}", excerpt(path), error.cause),
                "put it beside the model under that exact name, or export one self-contained file",
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_relative_paths_are_followed() {
        assert_eq!(relative_path(r"..\maps\skin.png").unwrap(), "../maps/skin.png");
        for name in ["/etc/hosts", r"C:\a.bin", r"\\server\a.bin", "file:a.bin", "https://example.com/a.bin", ""] {
            assert!(relative_path(name).unwrap_err().cause.contains("not a relative path"), "{name}");
        }
    }

    #[test]
    fn a_folder_is_not_a_file() {
        assert!(read_file(Path::new("."), 10).unwrap_err().cause.contains("a folder"));
    }
}
