//! A Unity package that imports `NAME.vatplay` as a prefab, and a `.meta` file for each texture and FBX mesh.

use vatforge_core::{Result, Staging, hash_bytes};

use crate::{Description, HLSL_DECODER, embed, write_folder};

const FOLDER: &str = "vatforge-unity";
const FILES: &[(&str, &str)] = &embed!("unity":
    "package.json",
    "Editor/VatDescription.cs", "Editor/VatGltf.cs", "Editor/VatImporter.cs", "Editor/VatImportSettings.cs",
    "Editor/VatSelfTest.cs", "Editor/VatSelfTest.shader", "Editor/VatSurface.cs", "Editor/Vatforge.Editor.asmdef",
    "Runtime/VatCells.cs", "Runtime/VatClock.cs", "Runtime/VatCrowd.cs", "Runtime/VatCrowdRenderer.cs",
    "Runtime/VatField.cs", "Runtime/VatFieldTable.cs", "Runtime/VatPackage.cs", "Runtime/VatPlayer.cs",
    "Runtime/VatRootMotion.cs", "Runtime/VatSockets.cs", "Runtime/VatState.cs", "Runtime/VatTimeline.cs",
    "Runtime/Vatforge.asmdef",
    "Shaders/VatLit.shader", "Shaders/VatLit.shader.meta", "Shaders/VatPasses.hlsl", "Shaders/VatShaderGraph.hlsl",
    "Shaders/VatUnity.hlsl", "Shaders/VatVertex.hlsl",
);
const TEXTURE_META: &str = include_str!("../unity/texture.meta.in");
const MODEL_META: &str = include_str!("../unity/model.meta.in");

pub(crate) fn write(description: &Description, staging: &mut Staging) -> Result<()> {
    write_folder(staging, FOLDER, FILES)?;
    write_folder(staging, FOLDER, &[("Shaders/vat.hlsl", HLSL_DECODER)])?;
    for texture in &description.inputs.textures {
        write_meta(staging, &texture.file, &TEXTURE_META.replace("{format}", importer_format(texture.storage)))?;
    }
    // glTFast's own settings already leave a GLB alone.
    let meshes = description.meshes.iter().map(|mesh| &mesh.file).chain([&description.shadow_mesh]);
    for file in meshes.filter(|file| file.ends_with(".fbx")) {
        write_meta(staging, file, MODEL_META)?;
    }
    description.write(staging)
}

/// The GUID depends on the name alone, so that it outlives another bake, and the members of a cast agree on it.
fn write_meta(staging: &mut Staging, file: &str, template: &str) -> Result<()> {
    let hash = hash_bytes(format!("vatforge/{file}").as_bytes());
    let guid = hash.rsplit(':').next().unwrap_or_default();
    staging.write(&format!("{file}.meta"), template.replace("{guid}", guid).as_bytes())
}

/// `TextureImporterFormat`'s numbers for RGBA64, RGBAHalf, RGBAFloat and RGBA32.
fn importer_format(storage: &str) -> &'static str {
    match storage {
        "unorm16" => "74",
        "half" => "17",
        "float" => "20",
        _ => "4",
    }
}
