"""Saves a model without its clips, with meaningless names and with other axes on every joint."""

import json
import struct

import numpy as np
from gltf_pose import REST, compose
from scipy.spatial.transform import Rotation


def renamed_copy(scene):
    doc, (blob,) = scene.doc, scene.buffers
    joints = {joint for skin in doc["skins"] for joint in skin["joints"]}
    axes = [np.eye(4) for _ in scene.nodes]
    for joint in joints:
        axes[joint][:3, :3] = Rotation.random(random_state=joint).as_matrix()

    for index, node in enumerate(scene.nodes):
        local = compose(*(np.array(node.pop(key, rest), float) for key, rest in REST.items()))
        above = axes[scene.parents[index]] if index in scene.parents else np.eye(4)
        node["matrix"] = (above.T @ local @ axes[index]).T.ravel().tolist()
        if index in joints:
            node["name"] = f"b{index * 37 % 101}"

    for skin in doc["skins"]:
        inverse_binds = scene.read(skin["inverseBindMatrices"]).reshape(-1, 4, 4).transpose(0, 2, 1)
        changed = np.array([(axes[joint].T @ bind).T for joint, bind in zip(skin["joints"], inverse_binds)], "<f4")
        blob += bytes(-len(blob) % 4)
        doc["bufferViews"].append({"buffer": 0, "byteOffset": len(blob), "byteLength": changed.nbytes})
        accessor = doc["accessors"][skin["inverseBindMatrices"]]
        accessor |= {"bufferView": len(doc["bufferViews"]) - 1, "byteOffset": 0}
        blob += changed.tobytes()

    del doc["animations"]
    text = json.dumps(doc | {"buffers": [{"byteLength": len(blob)}]}).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(blob), b"BIN\0") + blob
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
