//! Says what a file is when it is none of the formats that are read.

use std::path::Path;

use vatforge_core::{Error, Result};

struct Foreign {
    what: &'static str,
    extensions: &'static [&'static str],
    signatures: &'static [&'static [u8]],
    remedy: &'static str,
}

const EXPORT: &str = "open it in the tool that made it, and export glTF, FBX or USD";
const CONVERT: &str = "convert it to glTF, FBX or USD, in Blender for example";

const FOREIGN: [Foreign; 9] = [
    Foreign { what: "a Blender file", extensions: &["blend", "blend1"], signatures: &[b"BLENDER"], remedy: EXPORT },
    Foreign { what: "a Maya scene", extensions: &["ma", "mb"], signatures: &[b"//Maya ASCII"], remedy: EXPORT },
    Foreign { what: "a 3ds Max scene", extensions: &["max"], signatures: &[], remedy: EXPORT },
    Foreign { what: "a Cinema 4D scene", extensions: &["c4d"], signatures: &[], remedy: EXPORT },
    Foreign { what: "a Houdini scene", extensions: &["hip", "hipnc", "hiplc"], signatures: &[], remedy: EXPORT },
    Foreign { what: "a COLLADA file", extensions: &["dae"], signatures: &[], remedy: CONVERT },
    Foreign {
        what: "a MikuMikuDance file",
        extensions: &["pmx", "pmd", "vmd"],
        signatures: &[b"PMX "],
        remedy: CONVERT,
    },
    Foreign {
        what: "an archive",
        extensions: &["zip", "7z", "rar", "unitypackage"],
        signatures: &[b"PK\x03\x04", b"7z\xBC\xAF", b"Rar!", b"\x1F\x8B"],
        remedy: "unpack it, and give the model that is inside",
    },
    Foreign {
        what: "an image",
        extensions: &[],
        signatures: &[b"\x89PNG", b"\xFF\xD8\xFF", b"\x76\x2F\x31\x01"],
        remedy: "give a model; for another tool's VAT, give the folder that has its mesh and textures",
    },
];

/// The name counts first, because an authoring tool's file may be an archive inside.
pub(crate) fn refuse_foreign(path: &Path, head: &[u8]) -> Result<()> {
    let extension = path.extension().unwrap_or_default();
    let is_named = |one: &&Foreign| one.extensions.iter().any(|own| extension.eq_ignore_ascii_case(own));
    let is_signed = |one: &&Foreign| one.signatures.iter().any(|signature| head.starts_with(signature));
    match FOREIGN.iter().find(is_named).or_else(|| FOREIGN.iter().find(is_signed)) {
        None => Ok(()),
        Some(Foreign { what, remedy, .. }) => {
            Err(Error::new(format!("this is {what}, not a model that vatforge reads"), *remedy))
        }
    }
}
