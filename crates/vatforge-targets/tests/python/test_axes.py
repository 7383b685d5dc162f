"""Each engine's own shader code, on a mesh converted as that engine's importer converts it.

The instance is turned and unevenly scaled, so a wrong axis, a wrong V or lighting in the wrong space all show.
"""

import gpu
import numpy as np
import pytest
from cases import CRATE, ENGINE_CASES
from decoders import define
from engine_shaders import PIXEL_MAIN, UNITY_AXES, UNREAL_AXES, custom_node, placed, run_vertices
from moments import all_moments, assert_matches
from scipy.spatial.transform import Rotation

INSTANCE = Rotation.from_euler("yxz", [70, 20, -35], degrees=True).as_matrix() @ np.diag([1.5, 0.5, 1.0])

each_case = pytest.mark.parametrize("case", ENGINE_CASES)


@each_case
@pytest.mark.parametrize("engine", ["unreal", "unity"])
def test_unreal_and_unity(baked, case, engine):
    package = baked(case, engine)
    probe, expected = all_moments(package)
    assert_matches(package, run_vertices(engine, package, probe, INSTANCE), placed(expected, INSTANCE))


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
