"""Plays fluid and sprite packages by the formulas of docs/format.md alone, sharing no code with the baker."""

import json
from pathlib import Path

import cv2
import numpy as np
import OpenEXR
from gltf_pose import Scene, unit
from scipy.spatial.transform import Rotation

Drawn = dict[str, np.ndarray]


def read_rgba(path: Path) -> np.ndarray:
    """From 0 to 1, unless it is an EXR."""
    if path.suffix == ".exr":
        channels = OpenEXR.File(str(path), separate_channels=True).channels()
        return np.stack([channels[name].pixels for name in "RGBA" if name in channels], -1).astype(float)
    pixels = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    assert pixels is not None, path
    return pixels[..., [2, 1, 0, 3][: pixels.shape[2]]] / np.iinfo(pixels.dtype).max


def pairs_of_bytes(texels: np.ndarray) -> np.ndarray:
    whole = np.round(255 * texels).astype(np.int64)
    return 256 * whole[..., ::2] + whole[..., 1::2]


class Transient:
    def __init__(self, path: Path) -> None:
        self.folder, self.manifest = path.parent, json.loads(path.read_text(encoding="utf-8"))
        self.mesh, self.clip = Scene(self.folder / self.manifest["mesh"]["file"]), self.manifest["clips"][0]
        self.layout = self.manifest["layout"]
        # An engine may keep UVs as half floats.
        index = self.mesh.corners(f"TEXCOORD_{self.manifest['mesh']['indexUv']}", 2).astype(np.float16).astype(float)
        self.cell = (index * (self.layout["columns"], self.layout["rowsPerFrame"])).astype(int)

    def image(self, texture: dict) -> np.ndarray:
        high, *low = (read_rgba(self.folder / name) for name in texture["files"])
        return (256 * high + low[0]) / 257 if low else high

    def frames_at(self, time: float) -> tuple[int, int, float]:
        first, last = self.clip["firstFrame"], self.clip["frameCount"] - 1
        place = min(time / self.clip["duration"], 1) * last if last else 0
        k = min(int(place + 0.001), last)
        return first + k, first + min(k + 1, last), max(place - k, 0) * self.clip["interpolate"]

    def in_range(self, texels: np.ndarray) -> np.ndarray:
        low, high = (np.array(self.clip["range"][end]) for end in ("min", "max"))
        return low + texels[..., :3] * (high - low)

    def draw(self, time: float) -> Drawn:
        """The corners of the triangles that have an area, as (triangles, 3, numbers). Cards face +Z."""
        drawn = (self._fluid if self.manifest["mode"] == "fluid" else self._sprites)(*self.frames_at(time))
        corners = drawn["position"]
        assert (corners >= np.array(self.clip["bounds"]["min"]) - 1e-6).all()
        assert (corners <= np.array(self.clip["bounds"]["max"]) + 1e-6).all()
        shown = np.ptp(corners, axis=1).max(-1) > 0
        return {name: values[shown] for name, values in drawn.items()}

    def _fluid(self, frame: int, _: int, share: float) -> Drawn:
        fluid = self.manifest["fluid"]
        image = self.image(fluid["lookup"])[:, : fluid["lookupLayout"]["columns"]]
        halves = pairs_of_bytes(image.reshape(-1, 4))
        words = 65536 * halves[:, 0] + halves[:, 1]
        start, corners, first_point = words[3 * frame : 3 * frame + 3]
        indices = words[start:] if fluid["indexBytes"] == 4 else halves[start:].ravel()
        corner = self.cell[..., 0] + self.cell[..., 1] * self.layout["columns"]
        point = first_point + np.append(indices[:corners], 0)[np.minimum(corner, corners)]
        columns = fluid["pointLayout"]["columns"]
        y, x = np.divmod(point, columns)
        positions = self.image(self.manifest["position"])
        ends = positions[y, x + columns * (fluid["positionLayout"]["framesPerRow"] - 1)]
        drawn = {"position": self.in_range(positions[y, x] + share * (ends - positions[y, x]))}
        for name in ("normal", "color", "attributes"):
            if (self.manifest.get(name) or {}).get("files"):
                drawn[name] = self.image(self.manifest[name])[y, x]
        if "normal" in drawn:
            drawn["normal"] = unit(2 * drawn["normal"][..., :3] - 1)
        if uv := fluid.get("uv"):
            drawn["uv"] = uv["min"] + pairs_of_bytes(self.image(uv)[y, x]) / 65535 * np.subtract(uv["max"], uv["min"])
        return drawn

    def _sprites(self, first: int, second: int, share: float) -> Drawn:
        sprite, layout = self.manifest["sprite"], self.layout

        def both(texture: dict) -> list[np.ndarray]:
            blocks = [divmod(frame, layout["framesPerRow"]) for frame in (first, second)]
            x, y, image = self.cell[..., 0], self.cell[..., 1], self.image(texture)
            return [image[y + down * layout["rowsPerFrame"], x + across * layout["columns"]] for down, across in blocks]

        def blended(own: np.ndarray, other: np.ndarray) -> np.ndarray:
            return own + share * (other - own)

        texels = blended(*both(self.manifest["position"]))
        shape = self.mesh.corners("POSITION", 3) - sprite["spacing"] * np.insert(self.cell, 2, 0, -1)
        if sprite.get("rotation"):
            own, other = (unit(2 * texel - 1) for texel in both(sprite["rotation"]))
            turns = blended(own, np.where((own * other).sum(-1, keepdims=True) < 0, -other, other))
            shape = Rotation.from_quat(turns.reshape(-1, 4)).apply(shape.reshape(-1, 3)).reshape(shape.shape)
        drawn = {"position": self.in_range(texels) + texels[..., 3:] * sprite["maxScale"] * shape}
        for name in ("color", "attributes"):
            if self.manifest.get(name):
                drawn[name] = blended(*both(self.manifest[name]))
        return drawn
