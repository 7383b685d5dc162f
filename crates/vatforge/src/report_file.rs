//! Saves a rendered report without destroying anything else.

use std::fs;
use std::path::Path;

use vatforge_core::{Error, OutputKind, Result};
use vatforge_interop::Export;

/// A run also reads and writes files that no flag names, such as a model's buffers and a package's textures.
const ASSET_ENDINGS: &str = ".vat.json .glb .gltf .vrm .bin .fbx .obj .mtl .pc2 .mdd .mc .mcx .usd .usda .usdc .usdz \
                             .exr .png .jpg .jpeg .webp .ktx2 .tga .tif .tiff";

const REPORT: OutputKind = OutputKind { name: "report", recognises: |_, head| is_report(head) };

/// Goes by how each kind starts, since a user's notes may quote a report further down.
fn is_report(head: &[u8]) -> bool {
    const STARTS: [&str; 4] =
        ["{\n  \"assets\": [\n    {\n      \"path\": ", "## vatforge: ", "built     ", "unchanged "];
    const IN_FIRST_LINE: [&str; 2] = [",title=vatforge ", " passed, with 0 errors and "];
    const SECOND_LINES: [&str; 6] =
        ["  error    ", "  mesh     ", "  export   ", "  size     ", "  error [", "<testsuites name=\"vatforge\""];
    const TITLES: [&str; 2] = ["<title>vatforge report</title>", "\"driver\": {\n          \"name\": \"vatforge\""];
    let text = String::from_utf8_lossy(head);
    let (first, rest) = text.split_once('\n').unwrap_or_default();
    STARTS.iter().any(|start| text.starts_with(start))
        || IN_FIRST_LINE.iter().any(|mark| first.contains(mark))
        || SECOND_LINES.iter().any(|start| rest.starts_with(start))
        || TITLES.iter().any(|title| text.contains(title))
}

/// A path that the command line writes a report to.
#[doc(hidden)]
#[derive(Debug, Clone, Copy)]
pub struct ReportFile<'a> {
    pub path: &'a Path,
    /// Replace a file that is not an earlier report, unless it is an input.
    pub force: bool,
}

impl ReportFile<'_> {
    pub fn validate(self, inputs: &[&Path]) -> Result<()> {
        let name = self.path.to_string_lossy().to_lowercase();
        let resolved = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let cause = if ASSET_ENDINGS.split(' ').any(|ending| name.ends_with(ending)) {
            "this is a name for a model, a manifest or a texture"
        } else if inputs.iter().any(|input| resolved(input) == resolved(self.path)) {
            "the report would overwrite this input file"
        } else if self.path.is_file() && Export::find(self.path)?.is_some() {
            "the report would overwrite this file of an export"
        } else {
            return REPORT.require_free(self.path, self.force);
        };
        Err(Error::write(cause, "give the report another path").in_file(self.path))
    }

    /// Writes in place, because a report may go to a pipe or through a link. The run may have put a file there.
    pub fn write(self, text: &str) -> Result<()> {
        self.validate(&[])?;
        let written = self.path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(self.path, text));
        written.map_err(|error| {
            let cause = format!("cannot write the report ({error})");
            Error::write(cause, "check the path and the free space").in_file(self.path)
        })?;
        REPORT.stamp(self.path);
        Ok(())
    }
}
