"""The HLSL of the material's Custom nodes."""

from collections.abc import Iterable
from pathlib import Path

from .gltf import Json


def vertex_code(package: Json) -> str:
    """The node takes each texture as an input named NAMEIn."""
    textures = [f"decoder.{texture['name']} = {texture['name']}In;" for texture in package["textures"]]
    vectors = [f"decoder.{each['name']} = float4{tuple(map(float, each['value']))};" for each in package["vectors"]]
    return after_decoder(package["defines"], [*textures, *vectors, read("vertex.hlsl")])


def pixel_code(package: Json) -> str:
    return after_decoder([*package["defines"], "VAT_LIGHTING_ONLY"], [read("pixel.hlsl")])


def after_decoder(defines: Iterable[str], code: Iterable[str]) -> str:
    """Unreal puts all of a material's nodes in one file, so each takes its defines back."""
    names = ["VAT_AS_STRUCT", *defines]
    opening, closing = ([f"#{directive} {name}" for name in names] for directive in ("define", "undef"))
    return "\n".join([*opening, read("vat.hlsl"), "VatDecoder decoder;", *code, *closing, ""])


def read(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
