# FBX against its exporters' own poses, a clip library, and a character's trip through Blender.

use_vatforge
install_checker
outside=crates/vatforge/tests/outside
PYTHONPATH="$CHECKER:$outside"

python "$outside/fbx/reference_poses.py"
python "$outside/fbx/damaged.py"
python "$outside/fbx/mannequin.py"

mkdir "$SCRATCH/studio"
trip=("$CORPUS/characters/kaykit_knight.glb" "$SCRATCH/studio" Walking_A Dodge_Left Cheer)
bpy_python "$outside/fbx/export_from_blender.py" "${trip[@]}" >"$SCRATCH/blender.log"
python "$outside/fbx/round_trip.py" "${trip[@]}"
