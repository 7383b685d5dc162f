"""Creates assets, and imports textures with the settings that keep their data intact."""

import re
from pathlib import Path
from typing import TypeVar

import unreal

T = TypeVar("T", bound=unreal.Object)

COMPRESSION = {
    "unorm8": unreal.TextureCompressionSettings.TC_VECTOR_DISPLACEMENTMAP,
    # Unreal has no setting for four 16-bit integer channels, and half floats would lose five of the bits.
    "unorm16": unreal.TextureCompressionSettings.TC_HDR_F32,
    "half": unreal.TextureCompressionSettings.TC_HDR,
    "float": unreal.TextureCompressionSettings.TC_HDR_F32,
}


def asset_name(text: str) -> str:
    return re.sub(r"\W", "_", text)


def configure(target: T, **properties: object) -> T:
    target.set_editor_properties(properties)
    return target


def load_or_create(folder: str, name: str, kind: type[T], factory: unreal.Factory) -> T:
    """Reuses an asset that exists, so that the levels that refer to it survive a second import."""
    path = f"{folder}/{name}"
    if unreal.EditorAssetLibrary.does_asset_exist(path):
        asset = unreal.EditorAssetLibrary.load_asset(path)
    else:
        asset = unreal.AssetToolsHelpers.get_asset_tools().create_asset(name, folder, kind.static_class(), factory)
    if not isinstance(asset, kind):
        raise TypeError(f"{path} could not be made a {kind.__name__}: move away what is there")
    return asset


def import_file(file: Path, folder: str, name: str, kind: type[T], options: unreal.Object | None = None) -> T:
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
    raise RuntimeError(f"Unreal made no {kind.__name__} of {file}: the Output Log says why")


def import_texture(file: Path, folder: str, **settings: object) -> unreal.Texture2D:
    texture = import_file(file, folder, "T_" + asset_name(file.stem), unreal.Texture2D)
    # The importer guesses at normal maps and may flip them; the shaders expect the file's own values.
    return configure(texture, flip_green_channel=False, virtual_texture_streaming=False, **settings)


def import_data_texture(file: Path, folder: str, storage: str) -> unreal.Texture2D:
    groups = unreal.TextureGroup
    return import_texture(
        file,
        folder,
        srgb=False,
        compression_settings=COMPRESSION[storage],
        lod_group=groups.TEXTUREGROUP_8_BIT_DATA if storage == "unorm8" else groups.TEXTUREGROUP_16_BIT_DATA,
        mip_gen_settings=unreal.TextureMipGenSettings.TMGS_NO_MIPMAPS,
        filter=unreal.TextureFilter.TF_NEAREST,
        never_stream=True,
    )
