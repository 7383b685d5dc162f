"""A package made by the real program, read back with independent libraries."""

import functools
import json
import os
import struct
import subprocess

import cv2
import numpy as np
import OpenEXR


def run(*command):
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def read_image(path):
    """RGBA floats with rows from the top, as a GPU would return them."""
    if path.suffix == ".exr":
        channels = OpenEXR.File(str(path)).channels()
        texels = (channels.get("RGBA") or channels["RGB"]).pixels
    else:
        stored = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
        texels = stored[..., [2, 1, 0, 3][: stored.shape[2]]] / np.iinfo(stored.dtype).max
    return np.dstack([texels, np.ones(texels.shape[:2])])[..., :4].astype("f4")


def read_accessor(gltf, binary, index, width):
    accessor = gltf["accessors"][index]
    start = gltf["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
    kind = {5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]]
    return np.frombuffer(binary, kind, accessor["count"] * width, start).reshape(-1, width)


def read_glb(path):
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    return json.loads(data[20 : 20 + length]), data[28 + length :]


def read_edges(path):
    """The two ends of each triangle's sides, as rows of what `read_mesh` returns."""
    gltf, binary = read_glb(path)
    edges, first_vertex = [], 0
    for primitive in gltf["meshes"][0]["primitives"]:
        triangles = read_accessor(gltf, binary, primitive["indices"], 1).reshape(-1, 3).astype(int) + first_vertex
        edges.append(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))
        first_vertex += gltf["accessors"][primitive["attributes"]["POSITION"]]["count"]
    return np.vstack(edges)


def read_mesh(path):
    """The float attributes of a GLB's primitives, end to end. Where a primitive lacks one, it is all ones."""
    gltf, binary = read_glb(path)

    def column(attributes, name, width):
        count = gltf["accessors"][attributes["POSITION"]]["count"]
        if name not in attributes:
            return np.ones((count, width))
        return read_accessor(gltf, binary, attributes[name], width)

    primitives = [primitive["attributes"] for primitive in gltf["meshes"][0]["primitives"]]
    widths = {"POSITION": 3, "NORMAL": 3, "TANGENT": 4, "TEXCOORD_1": 2, "COLOR_0": 4}
    return {name: np.vstack([column(each, name, width) for each in primitives]) for name, width in widths.items()}


class Baked:
    def __init__(self, source, flags, target, folder):
        """`source` is a path, or a function that makes one in the folder that it is given."""
        source = source(folder / "source") if callable(source) else source
        self.folder = folder
        self.path = folder / "case.vat.json"
        mode = [] if "--mode" in flags else ["--mode", "soft"]
        options = ["--name", "case", "--fps", "10", "--fail-on", "never", "--target", target, *mode, *flags.split()]
        run(os.environ["VATFORGE"], "bake", source, "-o", folder, *options)
        self.manifest = json.loads(self.path.read_text())
        self.sample = functools.cache(self._sample)

    @functools.cached_property
    def mesh(self):
        return read_mesh(self.folder / self.manifest["mesh"]["file"])

    @functools.cached_property
    def description(self):
        if (self.folder / "case.tscn").exists():
            return json.JSONDecoder().raw_decode((self.folder / "case.tscn").read_text().split("\npackage = ")[1])[0]
        return json.loads((self.folder / "case.vatplay").read_text())

    @functools.cached_property
    def textures(self):
        return {each["name"]: read_image(self.folder / each["file"]) for each in self.description["textures"]}

    @property
    def vectors(self):
        return {each["name"]: each["value"] for each in self.description["vectors"]}

    @property
    def defines(self):
        return self.description["defines"]

    @property
    def has_tangents(self):
        is_skinned = "VAT_BONES" in self.defines and not np.all(self.mesh["TANGENT"] == 1)
        return is_skinned or "VAT_TANGENTS" in self.defines or "VAT_BASIS_TANGENTS" in self.defines

    def _sample(self, clip, time, lod=0):
        """The reference decoder's pose."""
        pose = self.folder / "pose.glb"
        name = self.manifest["clips"][clip]["name"]
        moment = ["--clip", name, "--time", f"{time:.9f}", "--lod", lod]
        run(os.environ["VATFORGE"], "sample", self.path, *moment, "-o", pose)
        return read_mesh(pose)
