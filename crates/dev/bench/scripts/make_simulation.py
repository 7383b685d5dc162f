"""Has Blender write the benchmark's Alembic archives.

usage: make_simulation.py cloth|fluid OUT.abc [ELEMENTS FRAMES]

The elements are the cloth's points, or the triangles that each frame of the fluid has, roughly.
"""

import sys

import bpy

# name: (elements, frames)
SIZES = {"cloth": (50_000, 240), "fluid": (100_000, 60)}


def cloth(points: int) -> None:
    side = round(points**0.5)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=side - 1, y_subdivisions=side - 1)
    bpy.ops.object.shade_smooth()
    ripple(height=0.15, width=0.4)


def fluid(triangles: int) -> None:
    """A wobbling drop, which is meshed anew on every frame."""
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=5)
    ripple(height=0.15, width=0.5).use_normal = True
    drop = bpy.context.object
    remesh = drop.modifiers.new("remesh", "REMESH")
    remesh.mode, remesh.voxel_size, remesh.use_smooth_shade = "VOXEL", 0.05, True
    drop.modifiers.new("triangulate", "TRIANGULATE")
    found = len(drop.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.polygons)
    remesh.voxel_size *= (found / triangles) ** 0.5


def ripple(height: float, width: float) -> bpy.types.WaveModifier:
    wave = bpy.context.object.modifiers.new("wave", "WAVE")
    wave.height, wave.width, wave.narrowness, wave.speed, wave.time_offset = height, width, 2 / width, 0.03, -200
    return wave


def main() -> None:
    kind, path, *size = sys.argv[1:]
    elements, frames = map(int, size) if size else SIZES[kind]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    {"cloth": cloth, "fluid": fluid}[kind](elements)
    # Blender would write a normal for every corner, which no simulation's cache has.
    bpy.ops.wm.alembic_export(filepath=path, start=1, end=frames, normals=False, uvs=kind == "cloth")


if __name__ == "__main__":
    main()
