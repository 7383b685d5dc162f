"""Reads materials and images from the package's GLB, so that nothing depends on how Unreal would convert them."""

import json
import struct
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg"}


class Glb:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        if data[:4] != b"glTF":
            raise ValueError(f"{path} is not a GLB file: bake it again with --target unreal")
        (length,) = struct.unpack_from("<I", data, 12)
        self.json: Json = json.loads(data[20 : 20 + length])
        self.binary = data[28 + length :]
        self.primitives: list[Json] = self.json["meshes"][0]["primitives"]

    def material_indices(self) -> list[int]:
        """The material of each primitive, with -1 for glTF's default material."""
        return [primitive.get("material", -1) for primitive in self.primitives]

    def material(self, index: int) -> Json:
        return self.json["materials"][index] if index >= 0 else {}

    def has_colors(self, material: int) -> bool:
        return "COLOR_0" in self.primitives[self.material_indices().index(material)]["attributes"]

    def image(self, texture: int) -> tuple[str, bytes] | None:
        """The file suffix and bytes of a texture's image, unless it is of a kind that Unreal cannot import."""
        source = self.json["textures"][texture].get("source")
        image = self.json["images"][source] if source is not None else {}
        if image.get("mimeType") not in SUFFIXES or "bufferView" not in image:
            return None
        view = self.json["bufferViews"][image["bufferView"]]
        start = view.get("byteOffset", 0)
        return SUFFIXES[image["mimeType"]], self.binary[start : start + view["byteLength"]]
