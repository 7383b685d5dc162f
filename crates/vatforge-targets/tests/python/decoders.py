"""The three decoders on their own, each with one of the functions in hosts/ around it."""

from pathlib import Path

import gpu
from cases import CRATE

LANGUAGES = ["glsl", "hlsl", "wgsl"]
SWITCHES = ["SPLIT", "NORMALS", "PACKED_NORMALS", "TANGENTS", "COLORS", "BONES", "FLIP_ROWS"]
# In WGSL these are the host's own business. Only the files in hosts/ read them.
HOST_SWITCHES = ["FLUID", "UVS", "SPRITE", "CARDS", "ROTATIONS", "ATTRIBUTES"]
HOST_SWITCHES += ["ELEVEN_BITS", "PACKED_JOINTS", "PAIRED_DIRECTIONS", "BASIS"]
HOST_VECTORS = ["vatFluid", "vatUvRange", "vatSprite", "vatBasis"]


def host(name):
    return (Path(__file__).parent / "hosts" / name).read_text()


def define(names):
    return "".join(f"#define {name}\n" for name in names)


def wgsl_declarations(defines):
    switches = [f"const VAT_{name} = {str(f'VAT_{name}' in defines).lower()};" for name in SWITCHES]
    textures = [
        f"@group(0) @binding({binding}) var vat{name}: texture_2d<f32>;"
        for binding, name in enumerate(gpu.TEXTURES, 103)
    ]
    return "\n".join([*switches, *textures, "@group(0) @binding(100) var<uniform> vat: VatUniforms;\n"])


def wgsl_host_constants(defines, vectors):
    switches = [f"const HAS_{name} = {str(f'VAT_{name}' in defines).lower()};" for name in HOST_SWITCHES]
    values = [f"const {name} = vec4f{tuple(vectors.get(name, [1] * 4))};" for name in HOST_VECTORS]
    return "\n".join([*switches, *values, ""])


def run(language, host_name, probe, defines, textures, vectors):
    head = wgsl_declarations(defines) + wgsl_host_constants(defines, vectors) if language == "wgsl" else define(defines)
    source = head + (CRATE / f"shaders/vat.{language}").read_text() + host(f"{host_name}.{language}")
    runner = {"glsl": gpu.run_glsl, "hlsl": gpu.run_hlsl, "wgsl": gpu.run_wgsl}[language]
    return runner(source, probe, textures, vectors)
