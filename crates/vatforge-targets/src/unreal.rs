//! An editor script, the Python package that it runs, and a plugin for crowds.

use vatforge_core::{Result, Staging};

use crate::{Description, HLSL_DECODER, embed, write_folder};

const FOLDER: &str = "vatforge_unreal";
const LAUNCHER: &str = include_str!("../unreal/launcher.py");
const FILES: &[(&str, &str)] = &embed!("unreal/vatforge_unreal":
    "__init__.py", "assets.py", "field.py", "gltf.py", "graph.py", "importer.py", "material.py", "meshes.py",
    "node_code.py", "package.py", "self_test.py", "vertex_node.py",
    "pixel.hlsl", "self_test.hlsl", "vertex.hlsl",
);
const PLUGIN_FOLDER: &str = "vatforge-plugin";
const PLUGIN: &[(&str, &str)] = &embed!("unreal/plugin":
    "Vatforge.uplugin", "Source/Vatforge/Vatforge.Build.cs",
    "Source/Vatforge/Private/VatCrowdComponent.cpp", "Source/Vatforge/Private/VatPackage.cpp",
    "Source/Vatforge/Public/VatClips.h", "Source/Vatforge/Public/VatCrowdComponent.h",
    "Source/Vatforge/Public/VatPackage.h", "Source/Vatforge/Public/VatState.h",
);

pub(crate) fn write(description: &Description, staging: &mut Staging) -> Result<()> {
    write_folder(staging, FOLDER, FILES)?;
    write_folder(staging, FOLDER, &[("vat.hlsl", HLSL_DECODER)])?;
    write_folder(staging, PLUGIN_FOLDER, PLUGIN)?;
    description.write(staging)?;
    // No module can have a hyphen in its name, so this script never hides the package.
    staging.write(&format!("{}-unreal.py", description.name), LAUNCHER.as_bytes())
}
