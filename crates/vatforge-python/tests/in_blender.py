"""Runs the Blender example, and holds its package against the simulation."""

import sys

import bpy
import numpy as np

import vatforge
from blender_cloth import bake_object, drop_cloth_on_ball

cloth = drop_cloth_on_ball()
baked = bake_object(cloth, sys.argv[-1])
assert not [finding for finding in baked["findings"] if finding["severity"] == "error"], baked

bpy.context.scene.frame_set(25)
simulated = cloth.evaluated_get(bpy.context.evaluated_depsgraph_get())
wanted = np.array([(simulated.matrix_world @ vertex.co)[:] for vertex in simulated.data.vertices])
pose = vatforge.Decoder(baked["path"]).pose("Simulation", 1.0)
as_blender = pose.positions[:, [0, 2, 1]] * (1, -1, 1)
worst = np.linalg.norm(wanted[:, None] - as_blender, axis=-1).min(1).max()
assert np.ptp(wanted[:, 2]) > 0.3, "the cloth has not draped"
assert worst < 0.001 and pose.normals[as_blender[:, 2].argmax(), 1] > 0.9
print(f"Blender's cloth is within {worst * 1000:.3f} mm after a second")
