"""Bakes a cloth simulation from inside Blender. As a script it builds a demo: python blender_cloth.py FOLDER

In your own scene, call bake_object with any object whose topology does not change.
"""

from __future__ import annotations

import sys
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

import vatforge

Z_UP_TO_Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def read(items: Any, field: str, width: int, kind: str = "f4") -> NDArray[Any]:
    values = np.empty(len(items) * width, kind)
    items.foreach_get(field, values)
    return values.reshape(-1, width)


def evaluate(target: Any, frame: int) -> tuple[Any, NDArray[Any]]:
    """The mesh on a frame, and the matrix from its space to glTF's."""
    bpy.context.scene.frame_set(frame)
    evaluated = target.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return evaluated.data, Z_UP_TO_Y_UP @ np.array(evaluated.matrix_world)[:3]


def points_on(target: Any, frame: int) -> NDArray[Any]:
    data, matrix = evaluate(target, frame)
    return np.asarray(read(data.vertices, "co", 3) @ matrix[:, :3].T + matrix[:, 3])


def bake_object(target: Any, folder: str, **options: Any) -> vatforge.Asset:
    scene = bpy.context.scene
    frames = [points_on(target, frame) for frame in range(scene.frame_start, scene.frame_end + 1)]
    data, matrix = evaluate(target, scene.frame_start)
    order = slice(None, None, -1 if np.linalg.det(matrix[:, :3]) < 0 else 1)
    loops = read(data.loop_triangles, "loops", 3, "i4")[:, order]
    layer = data.uv_layers.active
    mesh = vatforge.Mesh(
        target.name,
        frames[0],
        read(data.loop_triangles, "vertices", 3, "i4")[:, order],
        normals=read(data.corner_normals, "vector", 3)[loops] @ np.linalg.inv(matrix[:, :3]),
        uvs=read(layer.uv, "vector", 2)[loops] * (1, -1) + (0, 1) if layer else None,
    )
    fps = scene.render.fps / scene.render.fps_base
    mesh.add_clip("Simulation", frames, fps)
    return vatforge.bake(mesh, folder, **{"fps": fps, "check": True, **options})


def drop_cloth_on_ball() -> Any:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.frame_end = 30
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.4, location=(0, 0, 0.4))
    bpy.context.object.modifiers.new("Collision", "COLLISION")
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=20, y_subdivisions=20, location=(0, 0, 1))
    bpy.ops.object.shade_smooth()
    cloth = bpy.context.object
    cloth.name = "cloth"
    cloth.modifiers.new("Cloth", "CLOTH")
    return cloth


if __name__ == "__main__":
    baked = bake_object(drop_cloth_on_ball(), sys.argv[-1])
    print(f"{baked['path']}: {baked['metrics']['maxError'] * 1000:.3f} mm at worst")
