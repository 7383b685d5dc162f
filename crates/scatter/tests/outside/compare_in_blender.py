"""Imports a scatter with Blender's glTF importer, and expects the transforms of its CSV."""

import csv
import sys

import bpy
from mathutils import Matrix, Quaternion, Vector, kdtree

glb, table = sys.argv[1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath=glb)
bpy.context.view_layer.update()

z_up = Matrix([(1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)])
imported = [z_up.inverted() @ item.matrix_world @ z_up for item in bpy.data.objects if item.type == "MESH"]
tree = kdtree.KDTree(len(imported))
for index, matrix in enumerate(imported):
    tree.insert(matrix.translation, index)
tree.balance()

with open(table, encoding="utf-8", newline="") as file:
    rows = list(csv.DictReader(file))
assert len({row["Name"] for row in rows}) == len(imported) > 1000, (len(rows), len(imported))
for row in rows:
    at = Vector([float(row[axis]) for axis in "XYZ"])
    rotation = Quaternion([float(row["Q" + part]) for part in "WXYZ"])
    expected = Matrix.LocRotScale(at, rotation, [float(row["Scale"])] * 3)
    difference = imported[tree.find(at)[1]] - expected
    assert max(abs(value) for line in difference for value in line) < 2e-4, row
print(f"Blender places all {len(rows)} instances as the CSV does")
