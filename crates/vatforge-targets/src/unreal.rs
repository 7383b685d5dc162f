//! An editor script, and the Python package that it runs.

use vatforge_core::{Result, Staging};

use crate::{Description, HLSL_DECODER, embed, write_folder};

const FOLDER: &str = "vatforge_unreal";
const LAUNCHER: &str = include_str!("../unreal/launcher.py");
const FILES: &[(&str, &str)] = &embed!("unreal/vatforge_unreal":
    "__init__.py", "assets.py", "gltf.py", "graph.py", "material.py", "meshes.py", "node_code.py",
    "pixel.hlsl", "vertex.hlsl",
);

pub(crate) fn write(description: &Description, staging: &mut Staging) -> Result<()> {
    write_folder(staging, FOLDER, FILES)?;
    write_folder(staging, FOLDER, &[("vat.hlsl", HLSL_DECODER)])?;
    description.write(staging)?;
    // No module can have a hyphen in its name, so this script never hides the package.
    staging.write(&format!("{}-unreal.py", description.name), LAUNCHER.as_bytes())
}
