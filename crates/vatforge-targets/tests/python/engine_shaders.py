"""Runs Unity's and Unreal's own vertex code. Inputs and results are in glTF's terms, and are converted as the importers do."""

import re

import gpu
import numpy as np
from decoders import define, host
from fake_unreal import import_in_fake_editor

UNREAL_AXES = np.array([[1, 0, 0], [0, 0, 1], [0, 1, 0]])
UNITY_AXES = np.diag([-1, 1, 1])
PIXEL_MAIN = "float4 main(float4 pixel : SV_Position) : SV_Target { return float4(shade(pixel.xy), 1.0); }"
# What to show in place of the colour, in each engine. Unity counts V from the bottom.
SHOWN = {
    "color": {"unreal": "float4(output.Color, output.Opacity)", "unity": "output.color"},
    "uv": {"unreal": "output.Uv.xyxy", "unity": "vatFlipV(output.uvs.xy).xyxy"},
    "glow": {"unreal": "(float4)output.Glow", "unity": "output.glowAndSide.xxxx"},
    "attributes": {
        "unreal": "output.Attributes",
        "unity": "vatUnityAttributes(PlaybackAt(ReadInstance(input), vatClock.x), input.indexUv)",
    },
}


def custom_node(package, title):
    nodes = import_in_fake_editor(package).made("MaterialExpressionCustom")
    return next(node for node in nodes if node.description == title).code


def unreal_textures(package):
    return "".join(f"Texture2D {name};\n#define {name}In ::{name}\n" for name in package.textures)


def unity_passes(package, defines, as_variables=True):
    """The uniforms and buffers that differ from row to row become variables."""
    shaders = package.folder / "vatforge-unity/Shaders"
    passes = re.sub(r'#include "Packages/.*', "", (shaders / "VatPasses.hlsl").read_text())
    for name in ("VatVertex.hlsl", "VatUnity.hlsl"):
        passes = passes.replace(f'#include "{name}"', (shaders / name).read_text())
    if as_variables:
        passes = re.sub(r"^(float4? (vatClock|vatProp|vatFirst);)", r"static \1", passes, flags=re.MULTILINE)
        passes = re.sub(r"StructuredBuffer<(\w+)> (\w+)", r"static \1 \2[4]", passes).replace("_GlowRange", "vatGlow")
    return define([*package.defines, *defines]) + host("urp.hlsl") + passes, [shaders]


def placed(pose, instance):
    directions = {"tangent": pose["tangent"] @ instance.T, "normal": pose["normal"] @ np.linalg.inv(instance)}
    return pose | directions | {"position": pose["position"] @ instance.T}


def numbers(kind, values):
    return f"{kind}{tuple(map(float, np.ravel(values)))}"


def run_vertices(engine, package, probe, instance, shown="color", **look):
    """`engine` may also be unity-crowd. `look` has the `tint`, the mask of `parts`, and the `view`'s right, up and back."""
    engine, _, crowd = engine.partition("-")
    axes, metre = (UNREAL_AXES, 100) if engine == "unreal" else (UNITY_AXES, 1)
    probe = dict(probe)
    for name, scale in (("position", metre), ("normal", 1), ("tangent", 1)):
        probe[name] = np.hstack([probe[name][:, :3] @ axes.T * scale, probe[name][:, 3:]])
    probe["axisX"], probe["axisY"], probe["axisZ"] = (axes @ instance @ axes.T).T
    head = define(
        [
            f"TINT {numbers('float3', look.get('tint', [1] * 3))}",
            f"PARTS {numbers('float4', look.get('parts', [2**24 - 1] * 4))}",
            f"VIEW {numbers('float3x3', look.get('view', np.eye(3)) @ axes.T)}",
            f"SHOW {SHOWN[shown][engine]}",
        ]
    )
    if engine == "unreal":
        source = head + unreal_textures(package) + host("unreal.hlsl")
        source = source.replace("CUSTOM_NODE", custom_node(package, "VAT vertex"))
        found = gpu.run_hlsl(source, probe, package.textures, {}, compiler="slang")
    else:
        probe["uv"] = probe["uv"] * (1, -1) + (0, 1)
        flipped = {name: texels[::-1] for name, texels in package.textures.items()}
        passes, includes = unity_passes(package, ["VAT_CROWD"] if crowd else [])
        vectors = package.vectors | {"vatGlow": look.get("glow", [0, 1, 0, 0])}
        found = gpu.run_hlsl(head + passes + host("unity.hlsl"), probe, flipped, vectors, includes=includes)
    found |= {name: found[name] @ axes for name in ("normal", "tangent")}
    return found | {"position": found["position"] @ axes / metre}
