"""Imports the static mesh and its LODs without letting Unreal touch the index UV."""

import math
from pathlib import Path

import unreal

from .assets import configure, import_file, subsystem
from .gltf import Glb, Json
from .package import to_unreal

BUILD_SETTINGS = {
    "use_full_precision_u_vs": True,
    "generate_lightmap_u_vs": False,
    "recompute_normals": False,
    "recompute_tangents": False,
    "remove_degenerates": False,
}


def editor() -> unreal.StaticMeshEditorSubsystem:
    return subsystem(unreal.StaticMeshEditorSubsystem)


def import_options() -> unreal.InterchangePipelineStackOverride:
    pipeline = unreal.InterchangeGenericAssetsPipeline()
    configure(
        pipeline.common_meshes_properties,
        force_all_mesh_as_type=unreal.InterchangeForceMeshType.IFMT_STATIC_MESH,
        use_full_precision_u_vs=True,
        recompute_normals=False,
        recompute_tangents=False,
        remove_degenerates=False,
    )
    # Nanite interpolates UVs as it simplifies, and lightmap UVs overwrite set 1.
    configure(pipeline.mesh_pipeline, build_nanite=False, generate_lightmap_u_vs=False, combine_static_meshes=True)
    configure(pipeline.material_pipeline, import_materials=False)
    configure(pipeline.material_pipeline.texture_pipeline, import_textures=False)
    options = unreal.InterchangePipelineStackOverride()
    options.add_pipeline(pipeline)
    return options


def keep_vertices(mesh: unreal.StaticMesh, lod: int) -> None:
    """Sets the build options again, since a re-import or a copied LOD may bring its own."""
    settings = editor().get_lod_build_settings(mesh, lod)
    settings.set_editor_properties(dict(BUILD_SETTINGS))
    editor().set_lod_build_settings(mesh, lod, settings)


def import_mesh(
    file: Path, path: str, materials: list[unreal.MaterialInstanceConstant], scratch: Path
) -> unreal.StaticMesh:
    copy = scratch / file.name
    copy.write_bytes(Glb(file).with_slots())
    mesh = import_file(copy, path, unreal.StaticMesh, import_options())
    editor().set_lod_group(mesh, unreal.Name("None"))
    editor().remove_lods(mesh)
    keep_vertices(mesh, 0)
    for section, material in enumerate(materials):
        mesh.set_material(editor().get_lod_material_slot(mesh, 0, section), material)
    return mesh


def add_lods(levels: list[unreal.StaticMesh], package: Json) -> None:
    if len(levels) == 1:
        return
    # Unreal switches on the share of the screen's height that the bounding sphere covers.
    radius = math.dist(package["boundsMin"], package["boundsMax"]) / 2
    reach = math.tan(math.radians(package["lodFovDegrees"]) / 2)
    sizes = [1.0]
    for lod in range(1, len(levels)):
        if editor().set_lod_from_static_mesh(levels[0], lod, levels[lod], 0, True) != lod:
            raise RuntimeError(f"Unreal did not take LOD {lod}: the Output Log says why")
        keep_vertices(levels[0], lod)
        distance = max(package["meshes"][lod]["distance"], 1e-6)
        sizes.append(min(radius / (distance * reach), sizes[-1] * 0.99))
    editor().set_lod_screen_sizes(levels[0], sizes)  # type: ignore[arg-type]


def extend_bounds(mesh: unreal.StaticMesh, package: Json) -> None:
    """Makes culling use the box around every frame."""
    configure(mesh, negative_bounds_extension=unreal.Vector(), positive_bounds_extension=unreal.Vector())
    box = mesh.get_bounding_box()
    low, high = to_unreal(package["boundsMin"]), to_unreal(package["boundsMax"])
    below = [max(have - want, 0.0) for have, want in zip((box.min.x, box.min.y, box.min.z), low)]
    above = [max(want - have, 0.0) for have, want in zip((box.max.x, box.max.y, box.max.z), high)]
    configure(mesh, negative_bounds_extension=unreal.Vector(*below), positive_bounds_extension=unreal.Vector(*above))
