//! Opens a package or another tool's export as a package, so that whatever plays one plays the other.

use std::path::{Path, PathBuf};

use tempfile::TempDir;
use vatforge_interop::Export;
use vatforge_package::{MAX_SIDE, Package};

use crate::bake::bake_source;
use crate::source::Source;
use crate::{Asset, BakeOptions, Error, ExportOptions, Result, export};

#[derive(Debug)]
pub(crate) struct Opened {
    /// An export's is a conversion, whose files last as long as this value.
    pub package: Package,
    /// The user's files, none of which an output may replace.
    pub inputs: Vec<PathBuf>,
    _scratch: Option<TempDir>,
}

impl Opened {
    /// `options` count for an export only, and with `convert` they are those of its conversion.
    pub fn new(path: &Path, options: &ExportOptions, convert: impl FnOnce(&mut BakeOptions)) -> Result<Self> {
        if Export::find(path)?.is_some() {
            let mut options = BakeOptions { max_size: Some(MAX_SIDE), ..options.for_bake() };
            convert(&mut options);
            options.validate()?;
            let baked = Self::baked(&Source::load(path, &options)?, &options);
            return Ok(baked.map_err(|error| error.in_file(path))?.0);
        }
        if path.is_dir() {
            return Err(export::not_an_export(path));
        }
        let package = Package::open(path)?;
        Ok(Self { inputs: Self::files_of(&package), package, _scratch: None })
    }

    /// Bakes into the system's temporary folder.
    pub fn baked(source: &Source, options: &BakeOptions) -> Result<(Self, Asset)> {
        let scratch = tempfile::Builder::new().prefix("vatforge-").tempdir().map_err(|error| {
            let cause = format!("cannot make a temporary folder ({error})");
            Error::write(cause, "point TMPDIR, or TMP on Windows, at a folder with free space")
        })?;
        let asset = bake_source(source, scratch.path(), options)?;
        let package = Package::open(asset.path.as_ref())?;
        Ok((Self { package, inputs: source.inputs.clone(), _scratch: Some(scratch) }, asset))
    }

    pub fn files_of(package: &Package) -> Vec<PathBuf> {
        package.manifest.files().map(|name| package.file(name)).chain([package.path.clone()]).collect()
    }
}
