"""Writes a small glTF scene, chosen by a seed, that hides, mirrors, instances and constrains its parts."""

import base64
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from gltf_pose import VISIBLE, unit

TETRAHEDRON = np.array([[0, 0, 0], [0.9, 0, 0], [0, 0.7, 0], [0, 0, 0.5]])[[0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]]
SHAPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}
NODES = 7


class Writer:
    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.data = b""
        self.doc: dict[str, Any] = {key: [] for key in ("accessors", "bufferViews", "meshes", "nodes", "animations")}

    def maybe(self, chance: float) -> bool:
        return bool(self.rng.random() < chance)

    def turns(self, count: int) -> np.ndarray:
        return unit(self.rng.normal(size=(count, 4)) * 0.3 + [0, 0, 0, 1])

    def accessor(self, values: np.ndarray, dtype: str = "<f4") -> int:
        rows = np.asarray(values, dtype).reshape(len(values), -1)
        self.doc["bufferViews"].append({"buffer": 0, "byteOffset": len(self.data), "byteLength": rows.nbytes})
        self.data += rows.tobytes() + bytes(-rows.nbytes % 4)
        view, component = len(self.doc["accessors"]), 5126 if dtype == "<f4" else 5121
        item = {"bufferView": view, "componentType": component, "count": len(rows), "type": SHAPES[rows.shape[1]]}
        self.doc["accessors"].append(item | {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()})
        return view

    def add_mesh(self, node: dict[str, Any], has_morphs: bool) -> None:
        primitive: dict[str, Any] = {"attributes": {"POSITION": self.accessor(TETRAHEDRON)}}
        if has_morphs and self.maybe(0.5):
            primitive["targets"] = [{"POSITION": self.accessor(TETRAHEDRON * axis)} for axis in np.eye(3)[:2]]
        if self.maybe(0.25):
            weights = np.outer(TETRAHEDRON[:, 0], [1, -1, 0, 0]) + [0, 1, 0, 0]
            joints = np.tile([0, 1, 0, 0], (len(weights), 1))
            primitive["attributes"] |= {"JOINTS_0": self.accessor(joints, "u1"), "WEIGHTS_0": self.accessor(weights)}
            node["skin"] = 0
        elif self.maybe(0.3):
            scales = self.rng.uniform(0.5, 1.5, (2, 3)) * self.rng.choice([-1, 1], (2, 3))
            columns = {"TRANSLATION": self.rng.normal(size=(2, 3)), "ROTATION": self.turns(2), "SCALE": scales}
            attributes = {name: self.accessor(values) for name, values in columns.items()}
            node["extensions"]["EXT_mesh_gpu_instancing"] = {"attributes": attributes}
        node["mesh"] = len(self.doc["meshes"])
        self.doc["meshes"].append({"primitives": [primitive]})

    def add_nodes(self, has_morphs: bool) -> None:
        """Nodes 0 and 1 are the skin's joints. A parent and a constraint's source are always among the first four."""
        self.doc["skins"] = [{"joints": [0, 1]}]
        for index in range(NODES):
            place, turn = self.rng.normal(size=3).tolist(), self.turns(1)[0].tolist()
            node: dict[str, Any] = {"name": f"n{index}", "translation": place, "rotation": turn, "extensions": {}}
            if index > 0:
                self.doc["nodes"][self.rng.integers(min(index, 4))].setdefault("children", []).append(index)
                node["extensions"]["KHR_node_visibility"] = {"visible": index == 1 or self.maybe(0.8)}
                self.add_mesh(node, has_morphs)
            if index > 1 and self.maybe(0.4):
                kinds = {"roll": {"rollAxis": "Y"}, "aim": {"aimAxis": "NegativeZ"}, "rotation": {}}
                kind = str(self.rng.choice(list(kinds)))
                fields = kinds[kind] | {"source": int(self.rng.integers(min(index, 4))), "weight": self.rng.random()}
                node["extensions"]["VRMC_node_constraint"] = {"specVersion": "1.0", "constraint": {kind: fields}}
            self.doc["nodes"].append(node)

    def add_clip(self, name: str) -> None:
        clip: dict[str, Any] = {"name": name, "channels": [], "samplers": []}

        def key(node: int, path: str, values: np.ndarray, mode: str, dtype: str = "<f4") -> None:
            times = np.array([0, self.rng.uniform(0.3, 0.7), 1])
            pointer = {"KHR_animation_pointer": {"pointer": f"/nodes/{node}/{path}"}}
            clip["channels"].append(
                {"sampler": len(clip["samplers"]), "target": {"path": "pointer", "extensions": pointer}}
            )
            sampler = {"input": self.accessor(times), "output": self.accessor(values, dtype), "interpolation": mode}
            clip["samplers"].append(sampler)

        for index, node in enumerate(self.doc["nodes"]):
            if index == 0 or self.maybe(0.4):
                key(index, "rotation", self.turns(3), "LINEAR")
            if self.maybe(0.4):
                key(index, VISIBLE, self.rng.permutation([0, 1, 1]), "STEP", "u1")
            if index >= 4 and self.maybe(0.4):
                scales = self.rng.uniform(0.5, 1.5, (3, 3)) * self.rng.choice([-1, 1], (3, 3))
                key(index, "scale", scales, str(self.rng.choice(["STEP", "LINEAR"])))
            if "mesh" in node and "targets" in self.doc["meshes"][node["mesh"]]["primitives"][0]:
                key(index, "weights/0", self.rng.random(3), "STEP")
                key(index, "weights/1", self.rng.random(3), "LINEAR")
        self.doc["animations"].append(clip)


def write(seed: int, path: Path) -> None:
    """An odd seed has morph targets, which bone mode cannot play."""
    writer = Writer(seed)
    writer.add_nodes(has_morphs=seed % 2 == 1)
    for name in ("first", "second"):
        writer.add_clip(name)
    uri = "data:application/octet-stream;base64," + base64.b64encode(writer.data).decode()
    rest = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "buffers": [{"uri": uri, "byteLength": len(writer.data)}],
    }
    path.write_text(json.dumps(writer.doc | rest), encoding="utf-8")


if __name__ == "__main__":
    write(int(sys.argv[1]), Path(sys.argv[2]))
