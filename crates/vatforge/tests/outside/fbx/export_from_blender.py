"""Saves a glTF character as a studio would have it: an FBX without clips, and one FBX for each clip.

Usage: export_from_blender.py MODEL.glb FOLDER CLIP...
"""

import sys
from pathlib import Path

import bpy

source, folder, *clips = sys.argv[1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps = 30
bpy.ops.import_scene.gltf(filepath=source, disable_bone_shape=True)
(rig,) = (item for item in scene.objects if item.type == "ARMATURE")
names = [bone.name for bone in rig.data.bones]


def export(name, **options):
    defaults = {"add_leaf_bones": False, "bake_anim_use_nla_strips": False, "bake_anim_use_all_actions": False}
    bpy.ops.export_scene.fbx(filepath=str(Path(folder, name)), bake_anim_simplify_factor=0, **defaults | options)


def play(clip):
    action = bpy.data.actions[clip]
    rig.animation_data.action = action
    rig.animation_data.action_slot = action.slots[0]
    scene.frame_start, scene.frame_end = (round(frame) for frame in action.frame_range)


def rest():
    for track in rig.animation_data.nla_tracks:
        track.mute = True
    rig.animation_data.action = None
    for bone in rig.pose.bones:
        bone.matrix_basis.identity()


def prefix_bones(prefix):
    # Blender renames bones in an action only while the rig refers to it, which its NLA tracks do.
    for bone, name in zip(rig.data.bones, names, strict=True):
        bone.name = prefix + name


rest()
prefix_bones("mixamorig:")
export("model.fbx", bake_anim=False, path_mode="COPY", embed_textures=True)

STYLES = [
    ("mixamorig:", {}),
    (
        "mixamorig1:",
        {"axis_up": "Z", "axis_forward": "Y", "apply_scale_options": "FBX_SCALE_ALL", "add_leaf_bones": True},
    ),
    ("mixamorig1", {"global_scale": 100, "primary_bone_axis": "X", "secondary_bone_axis": "-Y"}),
]
for clip, (prefix, options) in zip(clips, STYLES, strict=True):
    rest()
    prefix_bones(prefix)
    play(clip)
    export(f"{clip}.fbx", object_types={"ARMATURE", "EMPTY"}, **options)
