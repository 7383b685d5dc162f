"""Has Blender read an Alembic fluid, or else write one and read that: blender_fluids.py FOLDER [ARCHIVE FPS]

NAME.npz holds the corners of each frame's triangles in glTF's space, under the frame's time.
"""

import sys
from pathlib import Path

import bpy
import numpy as np
from blender_alembic import FPS, corners, key, reset


def write_blobs(path: Path) -> None:
    """Two balls that run into each other and are meshed anew on every frame, under a parent that turns."""
    reset()
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=2)
    blob = bpy.context.object
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=2, radius=0.6)
    other = bpy.context.object
    key(other, 1, location=(3, 0, 1))
    key(other, 6, location=(0.8, 0.2, 0))
    union = blob.modifiers.new("union", "BOOLEAN")
    union.operation, union.object = "UNION", other
    blob.modifiers.new("remesh", "REMESH").voxel_size = 0.2
    blob.modifiers.new("triangles", "TRIANGULATE")
    blob.parent = bpy.data.objects.new("table", None)
    bpy.context.scene.collection.objects.link(blob.parent)
    key(blob.parent, 1, rotation_euler=(0, 0, 0))
    key(blob.parent, 6, rotation_euler=(0, 0.5, 1))
    other.select_set(False)
    blob.select_set(True)
    bpy.ops.wm.alembic_export(filepath=str(path), start=1, end=6, selected=True)


def read(path: Path, folder: Path, fps: int) -> None:
    reset()
    bpy.context.scene.render.fps = fps
    bpy.ops.wm.alembic_import(filepath=str(path), set_frame_range=True)
    scene, frames = bpy.context.scene, {}
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        frames[str(frame / fps)] = corners()
    np.savez(folder / f"{path.stem}.npz", **frames)


def main() -> None:
    folder = Path(sys.argv[1])
    if len(sys.argv) > 2:
        read(Path(sys.argv[2]), folder, int(sys.argv[3]))
    else:
        write_blobs(folder / "blobs.abc")
        read(folder / "blobs.abc", folder, FPS)


main()
