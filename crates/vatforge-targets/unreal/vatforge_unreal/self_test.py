"""Decodes a few vertices of an imported package on this GPU, and compares them with the bake's own values."""

import json
import math
from collections.abc import Iterator
from pathlib import Path

import unreal

from . import assets, meshes
from .gltf import Json
from .graph import Graph, Library
from .node_code import self_test_code
from .package import CENTIMETRES, DEFAULT_FOLDER, Package, to_unreal
from .vertex_node import texture_inputs

NORMAL_DEGREES = 1.0
# As in self_test.hlsl.
PROOF_OF_RUNNING = 0.25


def self_test(description: Path, content_folder: str = DEFAULT_FOLDER) -> list[str]:
    """Logs what is wrong with the import of a NAME.vatplay file, and returns it."""
    package = Package(description, content_folder)
    expected = json.loads(description.with_suffix(".vatprobe").read_text(encoding="utf-8"))
    mesh = assets.load(package.mesh_asset(package.mesh_files()[0]), unreal.StaticMesh)
    textures = {
        each["name"]: assets.load(package.texture_asset(each["file"]), unreal.Texture2D)
        for each in package.description["textures"]
    }
    faults = [*texture_faults(package, textures), *mesh_faults(package, mesh)]
    cause = "The settings above explain it" if faults else "Import the package again, with all the files of one bake"
    symptoms = [*lost_vertices(package, mesh, expected), *decoding_faults(package, textures, expected)]
    faults += [f"{symptom}. {cause}" for symptom in symptoms]
    for fault in faults:
        unreal.log_error(f"vatforge: {fault}")
    if not faults:
        unreal.log(f"vatforge: {package.folder} passed. Its vertices decode as they did in the bake")
    return faults


def texture_faults(package: Package, textures: dict[str, unreal.Texture2D]) -> Iterator[str]:
    for each in package.description["textures"]:
        for name, wanted in assets.data_settings(each["storage"]).items():
            found = textures[each["name"]].get_editor_property(name)
            if found != wanted:
                yield f"{package.texture_asset(each['file'])}: {name} is {found}, and must be {wanted}"


def mesh_faults(package: Package, mesh: unreal.StaticMesh) -> Iterator[str]:
    editor, path = meshes.editor(), package.mesh_asset(package.mesh_files()[0])
    if editor.get_nanite_settings(mesh).enabled:
        yield f"{path}: Nanite must be off"
    for lod in range(editor.get_lod_count(mesh)):
        settings = editor.get_lod_build_settings(mesh, lod)
        for name, wanted in meshes.BUILD_SETTINGS.items():
            if settings.get_editor_property(name) != wanted:
                yield f"{path}, LOD {lod}: the build setting {name} must be {'on' if wanted else 'off'}"
        if editor.get_lod_reduction_settings(mesh, lod).percent_triangles < 1:
            yield f"{path}, LOD {lod}: Percent Triangles must be 100, since reduction blends the index UV"


def lost_vertices(package: Package, mesh: unreal.StaticMesh, expected: Json) -> Iterator[str]:
    """Looks for each probe's vertex in the mesh as it was imported."""
    source = mesh.get_static_mesh_description(0)
    missing = {(tuple(each["indexUv"]), to_unreal(each["restPosition"])) for each in expected["probes"]}
    for index in range(source.get_vertex_instance_count()):
        if not missing:
            break
        corner = unreal.VertexInstanceID(index)
        uv = source.get_vertex_instance_uv(corner, package.description["indexUv"])
        for probe in [probe for probe in missing if math.dist(probe[0], (uv.x, uv.y)) < 1e-5]:
            at = source.get_vertex_position(source.get_vertex_instance_vertex(corner))
            if math.dist(probe[1], (at.x, at.y, at.z)) <= expected["tolerance"] * CENTIMETRES:
                missing.remove(probe)
    if missing:
        yield "The mesh's vertices or index UVs have changed: it must be imported with no offset, turn or scale"


def decoding_faults(package: Package, textures: dict[str, unreal.Texture2D], expected: Json) -> Iterator[str]:
    path = f"{package.folder}/M_{package.name}_SelfTest"
    material = assets.load_or_create(path, unreal.Material, unreal.MaterialFactoryNew())
    graph = Graph(assets.configure(material, shading_model=unreal.MaterialShadingModel.MSM_UNLIT))
    code = self_test_code(package.description, expected["probes"])
    node = graph.custom("VAT self-test", code, texture_inputs(graph, textures), {})
    graph.finish(node, unreal.MaterialProperty.MP_EMISSIVE_COLOR)
    Library.recompile_material(material)

    rendering, world = unreal.RenderingLibrary, assets.subsystem(unreal.UnrealEditorSubsystem).get_editor_world()
    # Unreal cannot read a pixel back from a target of full floats.
    target = rendering.create_render_target2d(world, 1, 1, unreal.TextureRenderTargetFormat.RTF_RGBA16F)
    rendering.draw_material_to_render_target(world, target, material)
    result = rendering.read_render_target_raw_pixel(world, target, 0, 0, False)
    rendering.release_render_target2d(target)
    if abs(result.b - PROOF_OF_RUNNING) > 1e-3:
        yield f"{path} was not drawn. Wait until the shaders have compiled and test again, or open it to see its errors"
    elif not (result.r <= expected["tolerance"] * 1000 and result.g <= NORMAL_DEGREES):
        yield f"Vertices decode up to {result.r:.3f} mm, and normals up to {result.g:.1f} degrees, from the bake's"
