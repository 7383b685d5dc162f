"""The HLSL of the material's Custom nodes."""

import math
from collections.abc import Iterable
from pathlib import Path

from .gltf import Json


def vertex_code(description: Json) -> str:
    first = (description.get("attributes") or [{"min": 0, "max": 1}])[0]
    glow = f"float2 glowRange = {vector([first['min'], 1 / max(first['max'] - first['min'], 1e-20)])};"
    return after_decoder(description["defines"], [*bindings(description), glow, read("vertex.hlsl")])


def pixel_code(description: Json) -> str:
    return after_decoder([*description["defines"], "VAT_LIGHTING_ONLY"], [read("pixel.hlsl")])


def self_test_code(description: Json, probes: list[Json]) -> str:
    rows = [
        vector([*values, 0, 0][:4])
        for each in probes
        for values in (
            [each["clip"], each["time"], *each["indexUv"]],
            *(each[key] for key in ("restPosition", "restNormal", "position", "normal")),
        )
    ]
    table = f"const int probeCount = {len(probes)};\nconst float4 probes[{len(rows)}] = {{{', '.join(rows)}}};"
    return after_decoder(description["defines"], [*bindings(description), table, read("self_test.hlsl")])


def uv_transform_code(transform: Json) -> str:
    """KHR_texture_transform scales, then turns, then shifts."""
    (x, y), angle = transform.get("scale", (1, 1)), transform.get("rotation", 0)
    across, down = [x * math.cos(angle), y * math.sin(angle)], [-x * math.sin(angle), y * math.cos(angle)]
    return f"return float2(dot(Uv, {vector(across)}), dot(Uv, {vector(down)})) + {vector(transform.get('offset', [0, 0]))};"


def bindings(description: Json) -> list[str]:
    """A node takes each texture as an input named NAMEIn."""
    textures = [f"decoder.{texture['name']} = {texture['name']}In;" for texture in description["textures"]]
    return textures + [f"decoder.{each['name']} = {vector(each['value'])};" for each in description["vectors"]]


def vector(values: list[float]) -> str:
    return f"float{len(values)}{tuple(map(float, values))}"


def after_decoder(defines: Iterable[str], code: Iterable[str]) -> str:
    """Unreal puts all of a material's nodes in one file, so each takes its defines back."""
    names = ["VAT_AS_STRUCT", *defines]
    opening, closing = ([f"#{directive} {name}" for name in names] for directive in ("define", "undef"))
    return "\n".join([*opening, read("vat.hlsl"), "VatDecoder decoder;", *code, *closing, ""])


def read(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
