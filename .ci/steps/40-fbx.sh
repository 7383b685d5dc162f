# FBX against its exporters' own poses, a clip library, and a character's trip through Blender.

pip_install -r "$SHARED/tools/requirements.txt" ruff
outside=crates/vatforge/tests/outside
ruff check --no-cache --line-length 120 "$outside/baked.py" "$outside/fbx"
ruff format --no-cache --line-length 120 --check "$outside/baked.py" "$outside/fbx"
export PYTHONPATH="$outside"

python "$outside/fbx/reference_poses.py"
python "$outside/fbx/damaged.py"
python "$outside/fbx/mannequin.py"

mkdir "$SCRATCH/studio"
trip=("$SHARED/corpus/characters/kaykit_knight.glb" "$SCRATCH/studio" Walking_A Dodge_Left Cheer)
bpy_python "$outside/fbx/export_from_blender.py" "${trip[@]}" >"$SCRATCH/blender.log"
python "$outside/fbx/round_trip.py" "${trip[@]}"
