"""Unreal's scripts in a stand-in editor: what a second import does, materials, casts, fields and the self-test."""

import ast
import json
import re
import shutil
import struct
from unittest import mock

import gpu
import numpy as np
import pytest
from baked import Baked
from cases import CRATE, SCOUT
from drivers import PLUGIN
from engine_shaders import PIXEL_MAIN, UNREAL_AXES, custom_node, unreal_textures
from fake_unreal import Editor, import_in_fake_editor
from looks import columns, look_of, scatter
from scipy.spatial.transform import Rotation
from unreal_stub import sections


def test_the_scripts_are_python_3_9():
    for path in (CRATE / "unreal").rglob("*.py"):
        ast.parse(path.read_text(), feature_version=(3, 9))


def test_a_second_import_clears_the_graphs_and_runs_its_own_scripts(baked, tmp_path):
    first = baked("painted").folder
    editor = Editor().run(first / "case-unreal.py")
    counts = [len(editor.expressions(material)) for material in editor.made("Material")]
    second = shutil.copytree(first, tmp_path / "second")
    with (second / "vatforge_unreal/vertex.hlsl").open("a") as file:
        file.write("// The second bake.")
    editor.run(second / "case-unreal.py")
    assert [len(editor.expressions(material)) for material in editor.made("Material")] == counts
    assert "// The second bake." in [node for node in editor.made("MaterialExpressionCustom")][-1].code


def test_materials_with_one_name_get_slots_of_their_own(baked):
    (data,) = import_in_fake_editor(baked("painted")).made("StaticMesh")[0].values
    length, json_length = struct.unpack_from("<2I", data, 8)
    gltf = json.loads(data[20 : 20 + json_length])
    names = [gltf["materials"][each["material"]]["name"].lower() for each in gltf["meshes"][0]["primitives"]]
    assert len(set(names)) == 3 and length == len(data)


def test_materials_keep_their_blending_their_light_and_their_texture_transforms(baked):
    package = baked("painted")
    editor = import_in_fake_editor(package)
    lit, blended, unlit = materials = editor.made("Material")
    assert [each.blend_mode for each in materials] == ["BLEND_OPAQUE", "BLEND_TRANSLUCENT", "BLEND_MASKED"]
    assert [each.shading_model for each in materials] == ["MSM_DEFAULT_LIT", "MSM_DEFAULT_LIT", "MSM_UNLIT"]

    def outputs(material):
        wires = editor.called("connect_material_property")
        return {output for node, _, output in wires if node in editor.expressions(material)}

    assert "MP_AMBIENT_OCCLUSION" in outputs(lit) and "MP_OPACITY" in outputs(blended)
    assert outputs(unlit) == {"MP_WORLD_POSITION_OFFSET", "MP_OPACITY_MASK", "MP_EMISSIVE_COLOR"}
    nodes = {vars(node).get("parameter_name"): node for node in editor.expressions(lit)}
    assert (nodes["Emissive"].default_value.values, nodes["OcclusionStrength"].default_value) == ((4, 4, 4), 0.5)
    assert (nodes["BaseColorMap"].texture.address_x, nodes["BaseColorMap"].texture.address_y) == ("TA_CLAMP", "TA_WRAP")
    feeds = {target: source for source, _, target, _ in editor.called("connect_material_expressions")}
    assert feeds[nodes["OcclusionMap"]].coordinate_index == 2

    code = f"float2 moved(float2 Uv) {{ {custom_node(package, 'UV transform')} }}"
    source = f"{code}\nfloat3 shade(float2 pixel) {{ return float3(moved(float2(1.0, 2.0)), 0.0); }}\n{PIXEL_MAIN}"
    assert gpu.shade_hlsl(source) == pytest.approx([6.1, -1.8, 0], abs=1e-5)


def test_a_cast_has_one_joint_texture(tmp_path):
    twin = shutil.copy(SCOUT, tmp_path / "twin.glb")
    folder = Baked(SCOUT, f"--mode bone --clip Walk --socket hand.R --cast {twin}", "unreal", tmp_path / "out").folder
    editor = Editor().run(folder / "case-unreal.py").run(folder / "twin-unreal.py")
    for name, count in (("vatPositions", 1), ("vatSockets", 1), ("vatInfluences", 2)):
        nodes = [
            node for node in editor.made("MaterialExpressionTextureObjectParameter") if node.parameter_name == name
        ]
        assert len({node.texture for node in nodes}) == count


def test_a_field_has_the_tables_places_and_looks(baked):
    package = baked("ranger")
    rows = scatter(package, "rangers")
    editor = Editor().run(package.folder / "case-unreal.py", "--field", "field.glb")
    ((transforms, _),) = editor.called("add_instances")
    data = np.reshape([value for _, _, value, _ in editor.called("set_custom_data_value")], (len(rows), -1))
    assert editor.called("set_num_custom_data_floats") == [(15,)]
    for row, transform, floats in zip(rows, transforms, data, strict=True):
        turn = UNREAL_AXES @ Rotation.from_quat(columns(row, "QX QY QZ QW")).as_matrix() @ UNREAL_AXES
        assert Rotation.from_quat(transform.rotation.values).as_matrix() == pytest.approx(turn, abs=1e-5)
        assert transform.translation.values == pytest.approx(np.multiply(columns(row, "X Z Y"), 100), abs=1e-3)
        assert transform.scale3d.values == pytest.approx(columns(row, "Scale") * 3)
        assert floats[:3] == pytest.approx(columns(row, "ClipIndex Position Speed"), abs=1e-5)
        assert [*floats[8:11], *(2**24 - 1 - floats[11:])] == pytest.approx(look_of(row), abs=1e-5)


def test_the_plugin_gets_its_asset_and_sets_parameters_that_the_material_has(baked):
    package = baked("painted")
    fields = re.findall(r"UPROPERTY.*\n.* (\w+);", (PLUGIN / "Public/VatPackage.h").read_text())
    stub = "class VatPackage(DataAsset):\n" + "".join(f"- ``{name.lower()}`` (any): [Read-Write]\n" for name in fields)
    with mock.patch.dict(sections()[1], VatPackage=stub):
        editor = Editor().run(package.folder / "case-unreal.py")
    (asset,) = editor.made("VatPackage")
    assert (asset.mesh, json.loads(asset.description)) == (editor.made("StaticMesh")[0], package.description)
    source = "".join(path.read_text() for path in PLUGIN.glob("Private/*"))
    parameters = {node.parameter_name for node in editor.made("MaterialExpressionScalarParameter")}
    assert set(re.findall(r'ParameterValue\(TEXT\("(\w+)', source)) < parameters
    keys = {*package.description, *package.description["clips"][0], "trackTimes", "time"}
    assert set(re.findall(r'(?:Field\(|Numbers\(\S+ )TEXT\("(\w+)', source)) < keys


@pytest.mark.parametrize("case", ["engines-exr16", "engines-bone-sockets"])
def test_the_self_test_decodes_the_probes_and_names_a_wrong_setting(baked, case):
    package = baked(case)
    script, textures = package.folder / "case-unreal.py", dict(package.textures)

    def shade(material):
        (node,) = (each for each in editor.expressions(material) if "code" in vars(each))
        host = f"""float3 custom() {{\n{node.code}\n}}
            void probe(Probe p, out float3 position, out float3 normal, out float3 tangent, out float4 color) {{
                position = custom(); normal = 0.0; tangent = 0.0; color = 0.0;
            }}"""
        found = gpu.run_hlsl(unreal_textures(package) + host, {"uv": (0, 0)}, textures, {}, compiler="slang")
        return found["position"][0]

    editor = Editor().run(script)
    editor.shade = shade
    assert not editor.run(script, "--self-test").called("log_error") and "passed" in editor.called("log")[-1]

    texture = next(each for each in editor.made("Texture2D") if "_pos" in each.values[0] or "_joints" in each.values[0])
    texture.srgb, textures["vatPositions"] = True, textures["vatPositions"] ** 2.2
    editor.made("MeshBuildSettings")[0].generate_lightmap_u_vs = True
    srgb, lightmap, symptom = editor.run(script, "--self-test").called("log_error")
    assert "srgb is True" in srgb and "generate_lightmap_u_vs must be off" in lightmap and "decode up to" in symptom
