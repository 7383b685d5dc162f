"""A model with the kinds of material that an engine's player must keep, and a crowd with parts and tints."""

import base64
import csv
import json
from os import environ

import cv2
import numpy as np
from baked import run
from cases import CRATE

RANGER = CRATE.parents[1] / "testdata/tutorial/ranger.glb"
RANGER_FLAGS = "--rest-pose --part hat_* --part gear_* --untinted body --untinted gear_*"
# It takes (1, 2) to (0.1 + 3 * 2, 0.2 - 2 * 1), as the extension's own example of a quarter turn does.
TRANSFORM = {"offset": [0.1, 0.2], "rotation": np.pi / 2, "scale": [2, 3]}
MATERIALS = [
    {
        "name": "Paint",
        "emissiveFactor": [1, 1, 1],
        "occlusionTexture": {"index": 0, "texCoord": 1, "strength": 0.5},
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": TRANSFORM}}},
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    },
    {"name": "paint", "alphaMode": "BLEND", "doubleSided": True},
    {"name": "Paint", "alphaMode": "MASK", "alphaCutoff": 0.25, "extensions": {"KHR_materials_unlit": {}}},
]


def uri(kind, data):
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def painted_triangles(folder):
    corners = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], "<f4")
    view = {"bufferView": 0, "componentType": 5126, "count": 3}
    attributes = {"POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 1}
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_texture_transform", "KHR_materials_emissive_strength", "KHR_materials_unlit"],
        "scenes": [{"nodes": [0, 1, 2]}],
        "nodes": [{"mesh": index, "translation": [0, 0, index]} for index in range(3)],
        "meshes": [{"primitives": [{"attributes": attributes, "material": index}]} for index in range(3)],
        "materials": MATERIALS,
        "textures": [{"source": 0, "sampler": 0}],
        "samplers": [{"wrapS": 33071}],
        "images": [{"uri": uri("image/png", cv2.imencode(".png", np.zeros((2, 2, 3), "u1"))[1])}],
        "accessors": [view | {"type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}, view | {"type": "VEC2"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36, "byteStride": 12}],
        "buffers": [{"byteLength": 36, "uri": uri("application/octet-stream", corners.tobytes())}],
    }
    folder.mkdir()
    (folder / "painted.gltf").write_text(json.dumps(document))
    return folder / "painted.gltf"


def scatter(package, name):
    """Writes field.glb and field.csv beside a ranger, and gives the table's rows."""
    variant = {"name": name, "package": "case.vat.json", "density": 1, "scale": [0.5, 2], "speed": [0.5, 2]}
    variant |= {"parts": [["hat_*"], "gear_pack"], "tints": {"#ff8000": 1, "#00ff00": 1}}
    plan, field = package.folder / "plan.yaml", package.folder / "field.glb"
    plan.write_text(json.dumps({"area": {"size": [4, 4]}, "cell": 2, "variants": [variant]}))
    run(environ["VATFORGE"], "scatter", plan, "-o", field, "--csv", field.with_suffix(".csv"))
    rows = list(csv.DictReader(field.with_suffix(".csv").open(newline="")))
    assert len(rows) > 8
    return rows


def columns(row, names):
    return [float(row[name]) for name in names.split()]


def look_of(row):
    """The linear tint, and the mask."""
    return [*{"#ff8000": (1, 0.21586, 0), "#00ff00": (0, 1, 0)}[row["Tint"]], *columns(row, "MaskX MaskY MaskZ MaskW")]


LOOK_CASES = {"painted": (painted_triangles, "--rest-pose"), "ranger": (RANGER, RANGER_FLAGS)}
