"""Reads a GLB itself, so that nothing depends on how Unreal would convert its materials or its instances."""

from __future__ import annotations

import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]

SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg"}
COMPONENTS = {5122: "h", 5126: "f"}
WIDTHS = {"VEC3": 3, "VEC4": 4}


class Glb:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        if data[:4] != b"glTF":
            raise ValueError(f"{path} is not a GLB file: bake it again with --target unreal")
        (length,) = struct.unpack_from("<I", data, 12)
        self.json: Json = json.loads(data[20 : 20 + length])
        self.binary = data[28 + length :]

    @property
    def primitives(self) -> list[Json]:
        return list(self.json["meshes"][0]["primitives"])

    def material_indices(self) -> list[int]:
        """The material of each primitive, with -1 for glTF's default material."""
        return [primitive.get("material", -1) for primitive in self.primitives]

    def material(self, index: int) -> Json:
        return self.json["materials"][index] if index >= 0 else {}

    def has_colors(self, material: int) -> bool:
        return "COLOR_0" in self.primitives[self.material_indices().index(material)]["attributes"]

    def sampler(self, texture: int) -> Json:
        index = self.json["textures"][texture].get("sampler")
        return {} if index is None else self.json["samplers"][index]

    def image(self, texture: int) -> tuple[str, bytes] | None:
        """The file suffix and bytes of a texture's image, unless it is of a kind that Unreal cannot import."""
        source = self.json["textures"][texture].get("source")
        image = self.json["images"][source] if source is not None else {}
        if image.get("mimeType") not in SUFFIXES or "bufferView" not in image:
            return None
        view = self.json["bufferViews"][image["bufferView"]]
        start = view.get("byteOffset", 0)
        return SUFFIXES[image["mimeType"]], self.binary[start : start + view["byteLength"]]

    def rows(self, index: int) -> Iterator[tuple[float, ...]]:
        """The stored numbers of a tightly packed accessor."""
        accessor = self.json["accessors"][index]
        row = struct.Struct(f"<{WIDTHS[accessor['type']]}{COMPONENTS[accessor['componentType']]}")
        start = self.json["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
        end = start + row.size * accessor["count"]
        if end > len(self.binary):
            raise ValueError("The GLB is cut short: copy it or make it again")
        return row.iter_unpack(self.binary[start:end])

    def with_slots(self) -> bytes:
        """The mesh alone, with a material name of its own for each primitive.

        Unreal gives one slot to all the materials whose names are equal in any letter case.
        """
        kept = ["asset", "scene", "scenes", "nodes", "accessors", "bufferViews", "buffers"]
        document = {key: self.json[key] for key in kept if key in self.json}
        primitives = [
            {"attributes": primitive["attributes"], "indices": primitive["indices"], "material": slot}
            for slot, primitive in enumerate(self.primitives)
        ]
        document["meshes"] = [{**self.json["meshes"][0], "primitives": primitives}]
        document["materials"] = [
            {"name": f"Slot{slot}_{self.material(index).get('name', 'Material')}"}
            for slot, index in enumerate(self.material_indices())
        ]
        text = json.dumps(document).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.binary), b"BIN\0")
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(self.binary)) + chunks + self.binary
