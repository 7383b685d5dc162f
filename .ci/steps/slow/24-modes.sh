# Plays fluids, sprites and attributes by the format's formulas, and compares them with what Pixar's library and Blender read.

use_vatforge
apt_install time
install_checker pytest usd-core

outside=crates/scene/tests/outside
export BLENDER_FLUIDS="$SCRATCH/fluids"
mkdir "$BLENDER_FLUIDS"
bpy_python "$outside/blender_fluids.py" "$BLENDER_FLUIDS" >/dev/null
run_pytest "$outside/test_modes.py"
validate_glb "$SCRATCH"/pytest/*[0-9]/{model_mesh,sampled,empty}.glb
