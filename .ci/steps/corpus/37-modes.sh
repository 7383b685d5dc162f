# Bakes real fluids and particles, and holds the fluid against Blender's reading of it.

use_vatforge
install_checker pytest usd-core

outside=crates/scene/tests/outside
export BLENDER_FLUIDS="$SCRATCH/fluids"
mkdir "$BLENDER_FLUIDS"
bpy_python "$outside/blender_fluids.py" "$BLENDER_FLUIDS" "$CORPUS/simulations/abc/c4d_changing_topology.abc" 30 >/dev/null
run_pytest "$outside/test_modes.py"
