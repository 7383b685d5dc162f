"""Imports a vatforge package into the Unreal editor."""

import json
import tempfile
from pathlib import Path

import unreal

from . import assets, meshes
from .gltf import Glb
from .material import MaterialBuilder, clock_collection

__all__ = ["import_package"]


def import_package(description: Path, content_folder: str = "/Game/VAT") -> unreal.StaticMesh:
    """Imports the package of a NAME.vatplay file into content_folder/NAME, replacing an earlier import."""
    package = json.loads(description.read_text(encoding="utf-8"))
    if package["version"] not in (1, 2):
        raise ValueError(f"{description} is from another version of vatforge: use the scripts written beside it")
    name = assets.asset_name(package["name"])
    content_folder = content_folder.rstrip("/")
    folder = f"{content_folder}/{name}"
    textures = {
        texture["name"]: assets.import_data_texture(description.with_name(texture["file"]), folder, texture["storage"])
        for texture in package["textures"]
    }
    files = [description.with_name(mesh["file"]) for mesh in package["meshes"]]
    # Only the full mesh's file has real materials. The others have the same sections.
    glb = Glb(files[0])
    with tempfile.TemporaryDirectory() as scratch:
        builder = MaterialBuilder(package, textures, clock_collection(content_folder), glb, folder, Path(scratch))
        materials = [builder.build(index) for index in glb.material_indices()]
    levels = [meshes.import_mesh(file, folder, materials) for file in files]
    meshes.add_lods(levels, package)
    meshes.extend_bounds(levels[0], package)
    unreal.EditorAssetLibrary.save_directory(content_folder)
    clips = ", ".join(f"{index} {clip['name']}" for index, clip in enumerate(package["clips"]))
    unreal.log(f"vatforge: imported {folder}. Clips: {clips}")
    if package["cullDistance"]:
        centimetres = package["cullDistance"] * meshes.CENTIMETRES
        unreal.log(f"vatforge: set the component's Instance End Cull Distance to {centimetres:.0f}")
    return levels[0]
