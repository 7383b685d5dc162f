"""Turns a package into textures, materials and a static mesh."""

import tempfile
from pathlib import Path

import unreal

from . import assets, meshes
from .gltf import Glb
from .material import MaterialBuilder
from .package import CENTIMETRES, DEFAULT_FOLDER, Package
from .vertex_node import VertexNode, clock_collection


def import_package(description: Path, content_folder: str = DEFAULT_FOLDER) -> unreal.StaticMesh:
    """Imports the package of a NAME.vatplay file into content_folder/NAME, replacing an earlier import."""
    package = Package(description, content_folder)
    textures = {
        each["name"]: assets.import_data_texture(
            description.with_name(each["file"]), package.texture_asset(each["file"]), each["storage"]
        )
        for each in package.description["textures"]
    }
    files = package.mesh_files()
    # Only the full mesh's file has real materials. The others have the same sections.
    glb = Glb(files[0])
    with tempfile.TemporaryDirectory() as scratch:
        vertex = VertexNode(package, textures, clock_collection(package.content_folder))
        builder = MaterialBuilder(package, vertex, glb, Path(scratch))
        materials = [builder.build(index) for index in glb.material_indices()]
        levels = [meshes.import_mesh(file, package.mesh_asset(file), materials, Path(scratch)) for file in files]
    meshes.add_lods(levels, package.description)
    meshes.extend_bounds(levels[0], package.description)
    describe_to_plugin(package, levels[0])
    assets.library().save_directory(package.content_folder)
    clips = ", ".join(f"{index} {clip['name']}" for index, clip in enumerate(package.description["clips"]))
    unreal.log(f"vatforge: imported {package.folder}. Clips: {clips}")
    if package.description["cullDistance"]:
        centimetres = package.description["cullDistance"] * CENTIMETRES
        unreal.log(f"vatforge: on a component of your own, set Instance End Cull Distance to {centimetres:.0f}")
    return levels[0]


def describe_to_plugin(package: Package, mesh: unreal.StaticMesh) -> None:
    """Makes the asset that a Vat Crowd component plays. Its class exists only where the plugin is enabled."""
    kind = getattr(unreal, "VatPackage", None)
    if kind:
        factory = assets.configure(unreal.DataAssetFactory(), data_asset_class=kind)
        asset = assets.load_or_create(f"{package.folder}/DA_{package.name}", kind, factory)
        assets.configure(asset, mesh=mesh, description=package.text)
