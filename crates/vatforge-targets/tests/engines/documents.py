"""Edits glTF files, to make the sources that are baked and the references that the engines draw for themselves."""

import base64
import json
from pathlib import Path

import cv2
import numpy as np
from gltf_pose import Scene, sample_track

KINDS = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4"}
# The four corners of a square that faces +Z, and its triangles.
SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
SQUARE_UVS = [[0, 1], [1, 1], [1, 0], [0, 0]]
SQUARE_TRIANGLES = np.array([[0, 1, 2], [0, 2, 3]])


def data_uri(kind, data):
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


class Document:
    def __init__(self, path: Path | None = None):
        self.scene = Scene(path) if path else None
        self.doc = self.scene.doc if path else {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}
        for entry, data in zip(self.doc.get("buffers", []), self.scene.buffers if path else [], strict=True):
            entry["uri"] = data_uri("application/octet-stream", data)

    def add(self, kind, item):
        self.doc.setdefault(kind, []).append(item)
        return len(self.doc[kind]) - 1

    def node(self, name):
        return next(node for node in self.doc["nodes"] if node.get("name") == name)

    def accessor(self, rows, dtype="<f4"):
        rows = np.asarray(rows, dtype).reshape(len(rows), -1)
        uri = data_uri("application/octet-stream", rows.tobytes())
        buffer = self.add("buffers", {"uri": uri, "byteLength": rows.nbytes})
        view = self.add("bufferViews", {"buffer": buffer, "byteLength": rows.nbytes})
        shape = {"componentType": 5126 if dtype == "<f4" else 5125, "count": len(rows), "type": KINDS[rows.shape[1]]}
        ends = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        return self.add("accessors", {"bufferView": view, **shape, **ends})

    def texture(self, rgba):
        png = cv2.imencode(".png", np.asarray(rgba, "u1")[..., [2, 1, 0, 3]])[1].tobytes()
        return {"index": self.add("textures", {"source": self.add("images", {"uri": data_uri("image/png", png)})})}

    def add_mesh(self, name, triangles, material, parent=None, **attributes):
        primitive = {
            "attributes": {key: self.accessor(rows) for key, rows in attributes.items()},
            "indices": self.accessor(np.ravel(triangles), "<u4"),
            "material": self.add("materials", {"name": name, **material}),
        }
        node = self.add("nodes", {"name": name, "mesh": self.add("meshes", {"primitives": [primitive]})})
        (self.node(parent).setdefault("children", []) if parent else self.doc["scenes"][0]["nodes"]).append(node)
        return node

    def pose(self, clips: Path, clip, time):
        """Moves the nodes to a moment of a clip. The engine still does the skinning."""
        library = Scene(clips)
        animation = next(each for each in library.doc["animations"] if each["name"] == clip)
        for channel in animation["channels"]:
            sampler, path = animation["samplers"][channel["sampler"]], channel["target"]["path"]
            times, values = library.read(sampler["input"]).ravel(), library.read(sampler["output"])
            value = sample_track(times, values, sampler.get("interpolation", "LINEAR"), path == "rotation", time)
            self.node(library.nodes[channel["target"]["node"]]["name"])[path] = value.tolist()
        self.doc.pop("animations", None)
        return self

    def keep_meshes(self, names):
        for node in self.doc["nodes"]:
            if "mesh" in node and node["name"] not in names:
                node.pop("skin", None)
                # Bevy warns of weights that no node uses.
                for primitive in self.doc["meshes"][node.pop("mesh")]["primitives"]:
                    primitive["attributes"].pop("JOINTS_0", None)
                    primitive["attributes"].pop("WEIGHTS_0", None)
        return self

    def tint(self, names, color):
        for name in names:
            for primitive in self.doc["meshes"][self.node(name)["mesh"]]["primitives"]:
                material = json.loads(json.dumps(self.doc["materials"][primitive["material"]]))
                material["name"] = name
                material["pbrMetallicRoughness"]["baseColorFactor"] = [*color, 1]
                primitive["material"] = self.add("materials", material)
        return self

    def place(self, placement):
        scene = self.doc["scenes"][0]
        scene["nodes"] = [self.add("nodes", {"name": "placement", "children": scene["nodes"], **placement})]
        return self

    def save(self, path: Path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(self.doc))
        return path
