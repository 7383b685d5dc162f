# Scatters the manual's showground, and has the Khronos validator and Blender read the result.

use_vatforge
pip_install numpy pillow
outside=crates/scatter/tests/outside

"$VATFORGE" bake testdata/scout.glb -o "$SCRATCH" >/dev/null
python "$outside/paint_maps.py" "$SCRATCH"
cp "$outside/showground.yaml" "$SCRATCH"
"$VATFORGE" scatter "$SCRATCH/showground.yaml" -o "$SCRATCH/full.glb" --csv "$SCRATCH/full.csv" --map "$SCRATCH/full.png"
sed 's/density: .*/density: 0/' "$outside/showground.yaml" >"$SCRATCH/empty.yaml"
"$VATFORGE" scatter "$SCRATCH/empty.yaml" -o "$SCRATCH/empty.glb" >/dev/null

validate_glb "$SCRATCH"/{full,empty}.glb
# The validator checks the accessors but does not know EXT_mesh_gpu_instancing. Blender does.
bpy_python "$outside/compare_in_blender.py" "$SCRATCH/full.glb" "$SCRATCH/full.csv" | tail -n 1
