"""Each engine's own shader code, on a mesh converted as that engine's importer converts it.

The instance is turned and unevenly scaled, so a wrong axis, a wrong V or lighting in the wrong space all show.
"""

import re

import gpu
import numpy as np
import pytest
from cases import CRATE, ENGINE_CASES
from decoders import define, host
from fake_unreal import import_in_fake_editor
from moments import all_moments, assert_matches
from scipy.spatial.transform import Rotation

INSTANCE = Rotation.from_euler("yxz", [70, 20, -35], degrees=True).as_matrix() @ np.diag([1.5, 0.5, 1.0])
UNREAL_AXES = np.array([[1, 0, 0], [0, 0, 1], [0, 1, 0]])
UNITY_AXES = np.diag([-1, 1, 1])
PIXEL_MAIN = "float4 main(float4 pixel : SV_Position) : SV_Target { return float4(shade(pixel.xy), 1.0); }"

each_case = pytest.mark.parametrize("case", ENGINE_CASES)


def imported(package, axes, metre=1.0):
    """The inputs and the expected results, in an engine's axes and units."""
    probe, expected = all_moments(package)
    for name, scale in (("position", metre), ("normal", 1), ("tangent", 1)):
        probe[name] = np.hstack([probe[name][:, :3] @ axes.T * scale, probe[name][:, 3:]])
    probe["axisX"], probe["axisY"], probe["axisZ"] = (axes @ INSTANCE @ axes.T).T
    expected["position"] = expected["position"] @ (axes @ INSTANCE).T * metre
    expected["tangent"] = expected["tangent"] @ (axes @ INSTANCE).T
    expected["normal"] = expected["normal"] @ (axes @ np.linalg.inv(INSTANCE).T).T
    return probe, expected


def custom_node(package, title):
    nodes = import_in_fake_editor(package).made("MaterialExpressionCustom")
    return next(node for node in nodes if node.description == title).code


@each_case
def test_unreal(baked, case):
    package = baked(case)
    probe, expected = imported(package, UNREAL_AXES, 100)
    inputs = "".join(f"Texture2D {name};\n#define {name}In ::{name}\n" for name in package.textures)
    source = inputs + host("unreal.hlsl").replace("CUSTOM_NODE", custom_node(package, "VAT vertex"))
    assert_matches(package, gpu.run_hlsl(source, probe, package.textures, {}, compiler="slang"), expected, 100)


def unity_passes(package, defines):
    """The uniforms that differ from row to row become variables."""
    shaders = package.folder / "vatforge-unity/Shaders"
    passes = re.sub(r'#include "Packages/.*', "", (shaders / "VatPasses.hlsl").read_text())
    passes = passes.replace('#include "VatUnity.hlsl"', (shaders / "VatUnity.hlsl").read_text())
    passes = re.sub(r"^(float4? (vatClock|vatProp);)", r"static \1", passes, flags=re.MULTILINE)
    return define([*package.defines, *defines]) + host("urp.hlsl") + passes, [shaders]


@each_case
def test_unity(baked, case):
    package = baked(case, "unity")
    probe, expected = imported(package, UNITY_AXES)
    probe["uv"] = probe["uv"] * (1, -1) + (0, 1)
    flipped = {name: texels[::-1] for name, texels in package.textures.items()}
    passes, includes = unity_passes(package, [])
    found = gpu.run_hlsl(passes + host("unity.hlsl"), probe, flipped, package.vectors, includes=includes)
    assert_matches(package, found, expected)


def test_unitys_other_variants_and_shader_graph_functions_compile(baked):
    package = baked(ENGINE_CASES[0], "unity")
    passes, includes = unity_passes(package, ["VAT_CROWD", "VAT_MOTION_PASS", "VAT_SOCKETS", "_ALPHATEST_ON"])
    graph = (includes[0] / "VatShaderGraph.hlsl").read_text()
    main = "float4 main(Attributes input) : SV_Position { return ShadowVertex(input).previousCS; }"
    source = f"{passes}\nfloat4 _TimeParameters;\n{graph}\n{main}"
    assert "vatInstances" in gpu.hlsl_to_glsl(source, "vertex", includes)


def wall(axes, u_sign, v):
    """HLSL for a wall that faces glTF's +Z and is upright, and for a texel that leans right and up."""

    def vector(*gltf):
        return f"float3{tuple(map(float, axes @ gltf))}"

    return f"""
        float3 Position = {vector(1, 0, 0)} * pixel.x + {vector(0, 1, 0)} * pixel.y;
        float3 Normal = {vector(0, 0, 1)}, Tangent = {vector(u_sign, 0, 0)}, Texel = float3(2.0, 3.0, 6.0);
        float2 Uv = float2({u_sign} * pixel.x, {v}) * 0.1;
        float Strength = 1.0;
    """


@pytest.mark.parametrize("u_sign", [1, -1])
@pytest.mark.parametrize("tangents", [True, False])
def test_normal_maps_lean_the_same_way_in_unreal_and_unity(baked, u_sign, tangents):
    package = baked("engines-exr16" if tangents else "exr32")
    assert ("VAT_TANGENTS" in package.defines) == tangents
    leaning = np.array([2 * u_sign, 3, 6]) / 7

    inputs = wall(UNREAL_AXES, u_sign, "-pixel.y")
    source = f"float3 shade(float2 pixel) {{ {inputs}\n{custom_node(package, 'VAT normal map')}\n}}\n{PIXEL_MAIN}"
    assert gpu.shade_hlsl(source, compiler="slang") == pytest.approx(UNREAL_AXES @ leaning, abs=1e-4)

    inputs = wall(UNITY_AXES, u_sign, "pixel.y")
    shade = f"float3 shade(float2 pixel) {{ {inputs} return vatUnityNormal(Normal, Tangent, Position, Uv, Texel); }}"
    source = f'{define(package.defines)}#include "VatUnity.hlsl"\n{shade}\n{PIXEL_MAIN}'
    found = gpu.shade_hlsl(source, includes=[CRATE / "unity/Shaders", CRATE / "shaders"])
    assert found == pytest.approx(UNITY_AXES @ leaning, abs=1e-4)
