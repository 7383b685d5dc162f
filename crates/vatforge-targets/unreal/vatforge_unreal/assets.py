"""Creates assets, and imports textures with the settings that keep their data intact."""

from __future__ import annotations

from pathlib import Path
from typing import TypeVar

import unreal

T = TypeVar("T", bound=unreal.Object)
S = TypeVar("S", bound=unreal.EditorSubsystem)

COMPRESSION = {
    "unorm8": unreal.TextureCompressionSettings.TC_VECTOR_DISPLACEMENTMAP,
    # Unreal has no setting for four 16-bit integer channels, and half floats would lose five of the bits.
    "unorm16": unreal.TextureCompressionSettings.TC_HDR_F32,
    "half": unreal.TextureCompressionSettings.TC_HDR,
    "float": unreal.TextureCompressionSettings.TC_HDR_F32,
}


def subsystem(kind: type[S]) -> S:
    found = unreal.get_editor_subsystem(kind)
    if found is None:
        raise RuntimeError(f"{kind.__name__} is not loaded: run the full editor, with -ExecutePythonScript")
    return found


def library() -> unreal.EditorAssetSubsystem:
    return subsystem(unreal.EditorAssetSubsystem)


def configure(target: T, **properties: object) -> T:
    target.set_editor_properties(properties)
    return target


def load(path: str, kind: type[T]) -> T:
    asset = library().load_asset(path) if library().does_asset_exist(path) else None
    if not isinstance(asset, kind):
        raise TypeError(f"{path} is missing or is not a {kind.__name__}: move away what is there, and import again")
    return asset


def load_or_create(path: str, kind: type[T], factory: unreal.Factory) -> T:
    """Reuses an asset that exists, so that the levels that refer to it survive a second import."""
    if not library().does_asset_exist(path):
        folder, _, name = path.rpartition("/")
        unreal.AssetToolsHelpers.get_asset_tools().create_asset(name, folder, kind.static_class(), factory)
    return load(path, kind)


def import_file(file: Path, path: str, kind: type[T], options: unreal.Object | None = None) -> T:
    folder, _, name = path.rpartition("/")
    task = configure(
        unreal.AssetImportTask(),
        filename=str(file),
        destination_path=folder,
        destination_name=name,
        automated=True,
        replace_existing=True,
        replace_existing_settings=True,
        options=options,
    )
    unreal.AssetToolsHelpers.get_asset_tools().import_asset_tasks([task])  # type: ignore[arg-type]
    for asset in task.get_objects():
        if isinstance(asset, kind):
            return asset
    raise RuntimeError(f"Unreal made no {kind.__name__} of {file.name}: the Output Log says why")


def import_texture(file: Path, path: str, **settings: object) -> unreal.Texture2D:
    # The importer guesses at normal maps and may flip them; the shaders expect the file's own values.
    settings = {"flip_green_channel": False, "virtual_texture_streaming": False, **settings}
    return configure(import_file(file, path, unreal.Texture2D), **settings)


def data_settings(storage: str) -> dict[str, object]:
    """What a texture must have for its texels to reach the shader as they are."""
    groups = unreal.TextureGroup
    return {
        "srgb": False,
        "compression_settings": COMPRESSION[storage],
        "lod_group": groups.TEXTUREGROUP_8_BIT_DATA if storage == "unorm8" else groups.TEXTUREGROUP_16_BIT_DATA,
        "mip_gen_settings": unreal.TextureMipGenSettings.TMGS_NO_MIPMAPS,
        "power_of_two_mode": unreal.TexturePowerOfTwoSetting.NONE,
        "max_texture_size": 0,
        "flip_green_channel": False,
        "virtual_texture_streaming": False,
    }


def import_data_texture(file: Path, path: str, storage: str) -> unreal.Texture2D:
    nearest = unreal.TextureFilter.TF_NEAREST
    return import_texture(file, path, filter=nearest, never_stream=True, **data_settings(storage))
