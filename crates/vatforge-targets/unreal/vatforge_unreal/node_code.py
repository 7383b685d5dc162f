"""The HLSL of the material's Custom nodes."""

from collections.abc import Iterable
from pathlib import Path

from .gltf import Json


def vertex_code(package: Json) -> str:
    """The node takes each texture as an input named NAMEIn."""
    textures = [f"decoder.{texture['name']} = {texture['name']}In;" for texture in package["textures"]]
    vectors = [f"decoder.{each['name']} = float4{tuple(map(float, each['value']))};" for each in package["vectors"]]
    return after_decoder(package, [*textures, *vectors, read("vertex.hlsl")])


def pixel_code(package: Json) -> str:
    return after_decoder(package, [read("pixel.hlsl")])


def after_decoder(package: Json, code: Iterable[str]) -> str:
    defines = [f"#define {name}" for name in ["VAT_AS_STRUCT", *package["defines"]]]
    return "\n".join([*defines, read("vat.hlsl"), "VatDecoder decoder;", *code])


def read(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
