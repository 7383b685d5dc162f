"""The engines' scripts, as far as they can be checked without the engines."""

import re
from pathlib import Path

import numpy as np
import pytest
from cases import ENGINE_CASES
from fake_unreal import import_in_fake_editor
from gdtoolkit.parser import parser as gdscript

each_case = pytest.mark.parametrize("case", ENGINE_CASES)


@each_case
def test_unreal_keeps_texture_data_intact(baked, case):
    package = baked(case)
    textures = {Path(each.values[0]).name: each for each in import_in_fake_editor(package).made("Texture2D")}
    for entry in package.description["textures"]:
        texture = textures[entry["file"]]
        assert (texture.srgb, texture.mip_gen_settings, texture.filter) == (False, "TMGS_NO_MIPMAPS", "TF_NEAREST")
        assert texture.compression_settings in ("TC_HDR", "TC_HDR_F32", "TC_VECTOR_DISPLACEMENTMAP")
    assert textures["case_clips.exr"].compression_settings == "TC_HDR_F32"


@each_case
def test_unreal_keeps_the_index_uv_and_culls_by_the_animated_bounds(baked, case):
    package = baked(case)
    editor = import_in_fake_editor(package)
    assert {each.mesh_pipeline.build_nanite for each in editor.made("InterchangeGenericAssetsPipeline")} == {False}
    builds = editor.called("set_lod_build_settings")
    assert {lod for _, lod, _ in builds} == set(range(1 + len(package.manifest.get("lods", []))))
    assert all(each.use_full_precision_u_vs and not each.generate_lightmap_u_vs for _, _, each in builds)
    x, y, z = np.maximum(package.manifest["bounds"]["max"], 0) * 100
    assert editor.made("StaticMesh")[0].positive_bounds_extension.values == pytest.approx((x, z, y))


def test_unreal_dresses_each_lod_like_the_full_mesh_and_switches_as_they_shrink(baked):
    editor = import_in_fake_editor(baked("engines-exr16"))
    instances = editor.made("MaterialInstanceConstant")
    assert len(instances) > 1
    assert [material for _, material in editor.called("set_material")] == instances * 3
    ((_, sizes),) = editor.called("set_lod_screen_sizes")
    assert 1 == sizes[0] > sizes[1] > sizes[2] > 0


def test_unreal_wires_every_input_of_its_vertex_node(baked):
    editor = import_in_fake_editor(baked(ENGINE_CASES[0]))
    node = editor.made("MaterialExpressionCustom")[0]
    wires = {
        name: source for source, _, target, name in editor.called("connect_material_expressions") if target is node
    }
    assert set(wires) == {pin.input_name for pin in node.inputs}
    assert all(re.search(rf"\b{name}\b", node.code) for name in wires)
    assert [wires[name].data_index for name in ("Clip", "Position", "Speed")] == [0, 1, 2]
    assert wires["IndexUv"].coordinate_index == 1


@each_case
def test_unitys_shader_declares_what_the_importer_sets(baked, case):
    package = baked(case, "unity")
    shader = (package.folder / "vatforge-unity/Shaders/VatLit.shader").read_text()
    assert {*package.textures, *package.vectors} <= set(re.findall(r"(\w+) \(\"", shader))
    assert set(package.defines) <= set(" ".join(re.findall(r"#pragma \w+_local (.*)", shader)).split())
    fields = re.findall(
        r"public \S+ (\w+)(?: = .*)?;", (package.folder / "vatforge-unity/Editor/VatDescription.cs").read_text()
    )
    assert set(package.description) - set(fields) == {"indexUv"}


@each_case
def test_the_godot_scene_links_files_that_exist_and_sets_exported_properties(baked, case):
    package = baked(case, "godot")
    scene = (package.folder / "case.tscn").read_text()
    for kind, path in re.findall(r'type="(\w+)" path="(.*?)"', scene):
        assert (package.folder / path).is_file()
        assert (package.folder / f"{path}.import").is_file() == (kind in ("Texture2D", "PackedScene"))
    script = (package.folder / "vatforge-godot/vat_crowd.gd").read_text()
    gdscript.parse(script)
    assert set(re.findall(r"^(\w+) = ", scene, re.MULTILINE)) <= {"script", *re.findall(r"@export var (\w+)", script)}
    assert set(re.findall(r'package\["(\w+)"\]', script)) <= set(package.description)


def test_the_engines_get_the_manifests_root_motion(baked):
    package = baked("engines-sockets", "godot")
    assert any(clip["speed"] > 0 for clip in package.manifest["clips"])
    for found, clip in zip(package.description["clips"], package.manifest["clips"], strict=True):
        assert (found["speed"], found["track"]) == (clip["speed"], pytest.approx(np.ravel(clip["track"]), abs=1e-6))
    assert package.description["sockets"] == ["hand.L", "hand.R"]
