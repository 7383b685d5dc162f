"""Has Blender write two Alembic archives, and then read those and any others: blender_alembic.py FOLDER [ARCHIVE...]

For each archive, NAME.npz holds the frames and where every corner of every triangle is on each, in glTF's space.
"""

import sys
from pathlib import Path

import bpy
import numpy as np

FPS = 24


def reset():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = FPS


def key(thing, frame, **values):
    for name, value in values.items():
        setattr(thing, name, value)
        thing.keyframe_insert(name, frame=frame)


def write_instances(path):
    """Three instances of a collection, in which a cone tumbles under a stretched parent."""
    reset()
    kit = bpy.data.collections.new("kit")
    stretched = bpy.data.objects.new("stretched", None)
    stretched.scale = (1, 2, 0.5)
    bpy.ops.mesh.primitive_cone_add(vertices=5)
    cone = bpy.context.object
    bpy.context.scene.collection.objects.unlink(cone)
    cone.parent = stretched
    key(cone, 1, rotation_euler=(0, 0, 0))
    key(cone, 8, rotation_euler=(1, 2, 3))
    kit.objects.link(stretched)
    kit.objects.link(cone)
    for index in range(3):
        copy = bpy.data.objects.new(f"copy{index}", None)
        copy.instance_type, copy.instance_collection = "COLLECTION", kit
        key(copy, 1, location=(4 * index, 0, 0))
        key(copy, 8, location=(4 * index, index, 1))
        bpy.context.scene.collection.objects.link(copy)
    bpy.ops.wm.alembic_export(filepath=str(path), start=1, end=8, use_instancing=True)


def write_cloth(path, side, frames):
    reset()
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side - 1, y_subdivisions=side - 1)
    bpy.ops.object.shade_smooth()
    bpy.context.object.modifiers.new("wave", "WAVE").speed = 0.03
    bpy.ops.wm.alembic_export(filepath=str(path), start=1, end=frames)


def corners():
    triangles = [np.empty((0, 3, 3))]
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        if instance.object.type == "MESH" and instance.object.data.polygons:
            mesh, matrix = instance.object.data, np.array(instance.matrix_world)
            points = np.array([vertex.co[:] for vertex in mesh.vertices]) @ matrix[:3, :3].T + matrix[:3, 3]
            triangles.append(points[[triangle.vertices[:] for triangle in mesh.loop_triangles]])
    return np.concatenate(triangles)[..., [0, 2, 1]] * [1, 1, -1]


def read(path, folder):
    reset()
    bpy.ops.wm.alembic_import(filepath=str(path), set_frame_range=True)
    scene = bpy.context.scene
    frames, poses = np.unique(np.linspace(scene.frame_start, scene.frame_end, 6).round().astype(int)), []
    for frame in frames:
        scene.frame_set(int(frame))
        poses.append(corners())
    np.savez(folder / f"{path.stem}.npz", frames=frames, corners=poses)


def main():
    folder = Path(sys.argv[1])
    write_instances(folder / "instances.abc")
    write_cloth(folder / "short.abc", 60, 30)
    write_cloth(folder / "long.abc", 60, 300)
    for path in [folder / "instances.abc", folder / "short.abc", *map(Path, sys.argv[2:])]:
        read(path, folder)


if __name__ == "__main__":
    main()
