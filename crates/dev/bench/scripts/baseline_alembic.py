"""Bakes an Alembic archive of one mesh with Blender, as a technical artist's script would. It is the speed to beat.

usage: baseline_alembic.py cloth|fluid IN.abc FOLDER

It writes positions in 16 bits and normals in 8, and for a fluid also the point of each triangle's corners. Every value is
fetched with foreach_get and kept in numpy, and each texture is compressed on its own thread at zlib's fastest setting.
"""

import json
import struct
import sys
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bpy
import numpy as np

WIDTH = 4096
PNG_FILTER_UP = 2


def fetch(collection: bpy.types.bpy_prop_collection, name: str, width: int, kind: type) -> np.ndarray:
    values: np.ndarray = np.empty(len(collection) * width, kind)
    collection.foreach_get(name, values)
    return values


def meshes(path: str) -> Iterator[bpy.types.Mesh]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.wm.alembic_import(filepath=path, set_frame_range=True, validate_meshes=False)
    scene, graph = bpy.context.scene, bpy.context.evaluated_depsgraph_get()
    (thing,) = (one for one in scene.objects if one.type == "MESH")
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        yield thing.evaluated_get(graph).data


def write_png(path: Path, blocks: Iterable[np.ndarray], bits: int, channels: int) -> None:
    """Each block is big-endian, and starts a row of its own."""
    row_bytes = WIDTH * channels * bits // 8
    deflate, parts, height = zlib.compressobj(level=1, strategy=zlib.Z_RLE), [], 0
    above = np.zeros((1, row_bytes), np.uint8)
    for block in blocks:
        flat = block.view(np.uint8)
        rows = np.pad(flat, (0, -len(flat) % row_bytes)).reshape(-1, row_bytes)
        filtered = np.full((len(rows), row_bytes + 1), PNG_FILTER_UP, np.uint8)
        filtered[:, 1:] = np.diff(rows, axis=0, prepend=above)
        parts.append(deflate.compress(filtered.data))
        above, height = rows[-1:], height + len(rows)
    header = struct.pack(">IIBBBBB", WIDTH, height, bits, {3: 2, 4: 6}[channels], 0, 0, 0)
    with path.open("wb") as file:
        file.write(b"\x89PNG\r\n\x1a\n")
        for kind, data in ((b"IHDR", header), (b"IDAT", b"".join([*parts, deflate.flush()])), (b"IEND", b"")):
            checksum = zlib.crc32(data, zlib.crc32(kind))
            file.writelines([struct.pack(">I4s", len(data), kind), data, struct.pack(">I", checksum)])


def main() -> None:
    kind, source, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
    positions, normals, corners = [], [], []
    for mesh in meshes(source):
        positions.append(fetch(mesh.attributes["position"].data, "vector", 3, np.float32))
        normals.append((fetch(mesh.vertex_normals, "vector", 3, np.float32) * 127.5 + 128).astype(np.uint8))
        if kind == "fluid":
            indices = fetch(mesh.attributes[".corner_vert"].data, "value", 1, np.int32)
            corners.append(indices.astype(">u2" if len(mesh.vertices) <= 1 << 16 else ">u4"))
    # One range for all three axes spares numpy its slow loops over rows of three.
    low, high = min(frame.min() for frame in positions), max(frame.max() for frame in positions)
    levels = (((frame - low) * np.float32(65535 / (high - low)) + 0.5).astype(">u2") for frame in positions)

    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as pool:
        jobs = [
            pool.submit(write_png, folder / "position.png", levels, 16, 3),
            pool.submit(write_png, folder / "normal.png", normals, 8, 3),
            *([pool.submit(write_png, folder / "lookup.png", corners, 8, 4)] if corners else []),
        ]
        for job in jobs:
            job.result()
    counts = [len(frame) // 3 for frame in positions]
    (folder / "vat.json").write_text(json.dumps({"min": float(low), "max": float(high), "points": counts}))


if __name__ == "__main__":
    main()
