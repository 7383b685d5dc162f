//! A Unity package that imports `NAME.vatplay` as a prefab.

use vatforge_core::{Result, Staging};

use crate::{Description, HLSL_DECODER, embed, write_folder};

const FOLDER: &str = "vatforge-unity";
const FILES: &[(&str, &str)] = &embed!("unity":
    "package.json",
    "Editor/VatDescription.cs", "Editor/VatImporter.cs", "Editor/VatImportSettings.cs", "Editor/VatSurface.cs",
    "Editor/Vatforge.Editor.asmdef",
    "Runtime/VatClock.cs", "Runtime/VatCrowd.cs", "Runtime/VatPackage.cs", "Runtime/VatPlayer.cs", "Runtime/VatState.cs",
    "Runtime/Vatforge.asmdef",
    "Shaders/VatLit.shader", "Shaders/VatLit.shader.meta", "Shaders/VatPasses.hlsl", "Shaders/VatShaderGraph.hlsl",
    "Shaders/VatUnity.hlsl",
);

pub(crate) fn write(description: &Description, staging: &mut Staging) -> Result<()> {
    write_folder(staging, FOLDER, FILES)?;
    write_folder(staging, FOLDER, &[("Shaders/vat.hlsl", HLSL_DECODER)])?;
    description.write(staging)
}
