"""Small sources that have what the scout and the ranger lack."""

import numpy as np
from documents import SQUARE, SQUARE_TRIANGLES, SQUARE_UVS, Document
from scipy.spatial.transform import Rotation


def surface(color=(1, 1, 1, 1), **others):
    return {"pbrMetallicRoughness": {"baseColorFactor": list(color), "metallicFactor": 0, **others}}


PROP_SIZE = (0.12, 0.12, 0.7)
PROP_OFFSET = (0.0, -0.05, 0.2)
PROP_MATERIAL = surface((1, 0, 0, 1))


def box(size):
    turns = Rotation.from_euler("xy", [(0, 0), (0, 90), (0, 180), (0, 270), (90, 0), (270, 0)], degrees=True)
    return {
        "corners": np.vstack([turn.apply(np.add(SQUARE, (0, 0, 1))) for turn in turns]) * size / 2,
        "normals": np.repeat(turns.apply([0, 0, 1]), 4, 0),
        "triangles": [SQUARE_TRIANGLES + 4 * face for face in range(6)],
    }


def add_prop(document, socket):
    prop = box(PROP_SIZE)
    attributes = {"POSITION": prop["corners"] + PROP_OFFSET, "NORMAL": prop["normals"]}
    document.add_mesh("prop", prop["triangles"], PROP_MATERIAL, socket, **attributes)
    return document


def swatches():
    """Nine squares that swing about Y, each with one feature of a material. The clip is called Swing."""
    document = Document()
    y, x = np.mgrid[:16, :16] * 16
    ramp = document.texture(np.dstack([x, y, 255 - x, np.full_like(x, 255)]))
    fading = document.texture(np.dstack([x, 255 - y, y, x]))
    moved = ramp | {"extensions": {"KHR_texture_transform": {"offset": [0.25, 0.5], "scale": [2, 0.5]}}}
    strong = {"KHR_materials_emissive_strength": {"emissiveStrength": 4}}
    materials = {
        "unlit": surface((0.2, 0.8, 0.3, 1)) | {"extensions": {"KHR_materials_unlit": {}}},
        "glowing": surface((0, 0, 0, 1)) | {"emissiveFactor": [0.2, 0.05, 0.02], "extensions": strong},
        "occluded": surface() | {"occlusionTexture": ramp},
        "transformed": surface(baseColorTexture=moved),
        "leaf": surface((0.9, 0.7, 0.2, 1)) | {"doubleSided": True},
        "blended": surface(baseColorTexture=fading) | {"alphaMode": "BLEND"},
        "cut": surface(baseColorTexture=fading) | {"alphaMode": "MASK", "alphaCutoff": 0.3},
        "metal": surface((0.9, 0.5, 0.3, 1), metallicFactor=0.7, roughnessFactor=0.8, metallicRoughnessTexture=ramp),
        "painted": surface(),
    }
    document.doc["extensionsUsed"] = ["KHR_materials_unlit", "KHR_texture_transform", *strong]
    swing = Rotation.from_euler("y", [[0], [40], [0]], degrees=True).as_quat()
    sampler = {"input": document.accessor([0, 0.5, 1]), "output": document.accessor(swing)}
    channels = []
    for index, (name, material) in enumerate(materials.items()):
        attributes = {"POSITION": SQUARE * 0.26, "NORMAL": [[0, 0, 1]] * 4, "TEXCOORD_0": SQUARE_UVS}
        if name == "painted":
            attributes["COLOR_0"] = [[1, 0.2, 0.2], [0.2, 1, 0.2], [0.2, 0.2, 1], [0.5, 0.5, 0.5]]
        node = document.add_mesh(name, SQUARE_TRIANGLES, material, **attributes)
        document.node(name)["translation"] = [(index % 3 - 1) * 0.56, 0.35 + index // 3 * 0.56, 0]
        channels.append({"sampler": 0, "target": {"node": node, "path": "rotation"}})
    document.add("animations", {"name": "Swing", "samplers": [sampler], "channels": channels})
    return document
