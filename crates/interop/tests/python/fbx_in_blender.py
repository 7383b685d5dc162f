"""Imports each FBX and its GLB twin into Blender, which must show the same mesh: fbx_in_blender.py FBX GLB..."""

import sys

import bpy
import numpy as np


def values(items, name, width, kind=np.float32):
    flat = np.empty(len(items) * width, kind)
    items.foreach_get(name, flat)
    return flat.reshape(-1, width)


def imported(path):
    """World positions, normals and UV sets by triangle corner, and each triangle's material."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    (bpy.ops.import_scene.fbx if path.endswith(".fbx") else bpy.ops.import_scene.gltf)(filepath=path)
    (thing,) = bpy.context.scene.objects
    mesh, world = thing.data, np.array(thing.matrix_world)
    corners = values(mesh.loops, "vertex_index", 1, np.int32).ravel()
    normals = values(mesh.corner_normals, "vector", 3) @ world[:3, :3].T
    return {
        "positions": values(mesh.vertices, "co", 3)[corners] @ world[:3, :3].T + world[:3, 3],
        "normals": normals / np.linalg.norm(normals, axis=1, keepdims=True),
        "uvs": np.array([values(layer.uv, "vector", 2) for layer in mesh.uv_layers]),
        "materials": [mesh.materials[face.material_index].name for face in mesh.polygons],
        "images": [tuple(image.size) for image in bpy.data.images],
    }


for fbx_path, glb_path in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    fbx, glb = imported(fbx_path), imported(glb_path)
    assert fbx["uvs"].shape == glb["uvs"].shape and len(fbx["uvs"]) >= 2, fbx_path
    # One step of a float just below 1, where a texel is at least 500 steps wide.
    assert np.abs(fbx["uvs"] - glb["uvs"]).max() <= 1.2e-7, fbx_path
    assert np.abs(fbx["positions"] - glb["positions"]).max() < 1e-5, fbx_path
    assert np.median((fbx["normals"] * glb["normals"]).sum(1)) > 0.9999, fbx_path
    assert fbx["materials"] == glb["materials"], fbx_path
    assert fbx["images"] and set(fbx["images"]) <= set(glb["images"]), fbx_path
    print(f"{fbx_path}: {len(fbx['positions'])} corners agree")
