"""Unity must get the same mesh from an FBX as from a GLB, which test_axes.py plays."""

import struct
import zlib

import numpy as np
from baked import Baked, read_mesh
from cases import SCOUT

SCALARS = {"Y": "<h", "C": "<?", "I": "<i", "L": "<q", "F": "<f", "D": "<d"}
ARRAYS = {"i": "<i4", "d": "<f8"}


def read_value(data, at):
    """A property of a binary FBX record, and where the next one starts."""
    kind, at = chr(data[at]), at + 1
    if kind in SCALARS:
        return struct.unpack_from(SCALARS[kind], data, at)[0], at + struct.calcsize(SCALARS[kind])
    if kind in ARRAYS:
        _, deflated, size = struct.unpack_from("<3I", data, at)
        stored = data[at + 12 : at + 12 + size]
        return np.frombuffer(zlib.decompress(stored) if deflated else stored, ARRAYS[kind]), at + 12 + size
    (size,) = struct.unpack_from("<I", data, at)
    return data[at + 4 : at + 4 + size], at + 4 + size


def read_records(data, at, end):
    """The name and properties of every record, however deep."""
    while at < end:
        next_record, count, _, name_size = struct.unpack_from("<3IB", data, at)
        if next_record == 0:
            return
        name, at, values = data[at + 13 : at + 13 + name_size].decode(), at + 13 + name_size, []
        for _ in range(count):
            value, at = read_value(data, at)
            values.append(value)
        yield name, values
        yield from read_records(data, at, next_record)
        at = next_record


def as_unity_imports_fbx(path):
    """Each corner's position and second UV: x negated, scaled by the file's unit, V as it is."""
    data = path.read_bytes()
    records = list(read_records(data, 27, len(data)))
    settings = {values[0]: values[-1] for name, values in records if name == "P"}
    # The importer takes the mesh without its node.
    assert not [name for name in settings if name.startswith((b"Lcl", b"Geometric", b"PreRotation"))]
    (points,), (corners,), uvs, uv_indices = (
        [values[0] for name, values in records if name == wanted]
        for wanted in ("Vertices", "PolygonVertexIndex", "UV", "UVIndex")
    )
    positions = points.reshape(-1, 3) * (-1, 1, 1) * settings[b"UnitScaleFactor"] / 100
    return np.hstack([positions[np.where(corners < 0, ~corners, corners)], uvs[1].reshape(-1, 2)[uv_indices[1]]])


def as_unity_imports_glb(path):
    mesh = read_mesh(path)
    return np.hstack([mesh["POSITION"] * (-1, 1, 1), mesh["TEXCOORD_1"] * (1, -1) + (0, 1)])


def test_an_fbx_package_reaches_the_shader_as_a_glb_one_does(tmp_path):
    flags = "--clip Walk --lods 0.5 --shadow-mesh --mesh-format "
    fbx, glb = (Baked(SCOUT, flags + kind, "unity", tmp_path / kind) for kind in ("fbx", "glb"))
    files = [*(mesh["file"] for mesh in fbx.description["meshes"]), fbx.description["shadowMesh"]]
    assert len(files) == 3 and all(file.endswith(".fbx") for file in files)
    for file in files:
        found = as_unity_imports_fbx(fbx.folder / file)
        expected = as_unity_imports_glb((glb.folder / file).with_suffix(".glb"))
        assert np.array_equal(*(np.unique(each.astype("f4"), axis=0) for each in (found, expected))), file
    assert fbx.vectors == glb.vectors
    assert all(np.array_equal(fbx.textures[name], texels) for name, texels in glb.textures.items())
