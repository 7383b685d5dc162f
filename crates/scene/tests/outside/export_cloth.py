"""Simulates a flag in Blender and exports it in every form, and a rigged arm as USD: python export_cloth.py FOLDER"""

import sys
from pathlib import Path

import bpy
import numpy as np

folder = Path(sys.argv[1])
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.frame_end = 20
bpy.ops.mesh.primitive_grid_add(x_subdivisions=14, y_subdivisions=9, location=(1, 2, 3), rotation=(0.5, 0, 0.3))
flag = bpy.context.object
bpy.ops.object.shade_smooth()
hoist = [vertex.index for vertex in flag.data.vertices if vertex.co.x < -0.99]
flag.vertex_groups.new(name="Hoist").add(hoist, 1, "REPLACE")
flag.modifiers.new("Cloth", "CLOTH").settings.vertex_group_mass = "Hoist"

image = bpy.data.images.new("Weave", 256, 256)
image.generated_type = "COLOR_GRID"
image.filepath_raw = str(folder / "weave.png")
image.save()
material = bpy.data.materials.new("Fabric")
material.use_nodes = True
tree = material.node_tree
texture = tree.nodes.new("ShaderNodeTexImage")
texture.image = bpy.data.images.load(image.filepath_raw)
tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
flag.data.materials.append(material)

frames = []
for frame in range(1, scene.frame_end + 1):
    scene.frame_set(frame)
    frames.append([vertex.co[:] for vertex in flag.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices])
matrix = np.array(flag.matrix_world)
np.save(folder / "local.npy", frames)
np.save(folder / "world.npy", np.array(frames) @ matrix[:3, :3].T + matrix[:3, 3])

scene.frame_set(1)
bpy.ops.export_scene.gltf(filepath=str(folder / "flag.glb"))
bpy.ops.export_scene.fbx(filepath=str(folder / "flag.fbx"), bake_anim=False, path_mode="STRIP")
bpy.ops.wm.obj_export(
    filepath=str(folder / "flag.obj"),
    export_animation=True,
    start_frame=1,
    end_frame=scene.frame_end,
    path_mode="STRIP",
)
for extension in ("usdc", "usda"):
    bpy.ops.wm.usd_export(filepath=str(folder / f"flag.{extension}"), export_animation=True)
bpy.ops.wm.alembic_export(filepath=str(folder / "flag.abc"))

# An arm of two bones that bends, under an armature that is itself moved.
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.context.scene.frame_end = 12
bpy.ops.mesh.primitive_cylinder_add(vertices=8, radius=0.2, location=(1, 0, 1))
arm = bpy.context.object
bpy.ops.object.armature_add(location=(1, 0, 0), rotation=(0, 0, 0.4))
rig = bpy.context.object
bpy.ops.object.mode_set(mode="EDIT")
bpy.ops.armature.extrude_move(TRANSFORM_OT_translate={"value": (0, 0, 1)})
bpy.ops.object.mode_set(mode="OBJECT")
arm.select_set(True)
bpy.ops.object.parent_set(type="ARMATURE_AUTO")
for frame, angle in ((1, 0), (12, 1.2)):
    rig.location.y = angle
    rig.keyframe_insert("location", frame=frame)
    for bone in rig.pose.bones:
        bone.rotation_mode, bone.rotation_euler = "XYZ", (angle, angle / 2, 0)
        bone.keyframe_insert("rotation_euler", frame=frame)
bpy.ops.wm.usd_export(filepath=str(folder / "arm.usdc"), export_animation=True)
arm.shape_key_add()
bulge = arm.shape_key_add(name="Bulge")
bulge.data[1].co.x += 0.5
for frame, weight in ((1, 0), (12, 1)):
    bulge.value = weight
    bulge.keyframe_insert("value", frame=frame)
bpy.ops.wm.usd_export(filepath=str(folder / "arm_with_shapes.usda"), export_animation=True)
