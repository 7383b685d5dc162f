# Holds Alembic against Blender's reading of it, and Houdini's geometry against its stated bounds and its text twins.

use_vatforge
apt_install time
install_checker blosc pytest

outside=crates/scene/tests/outside
export BLENDER_ALEMBIC="$SCRATCH/alembic"
mkdir "$BLENDER_ALEMBIC"
bpy_python "$outside/blender_alembic.py" "$BLENDER_ALEMBIC" \
  "$CORPUS"/simulations/abc/{houdini_*,blender_*,cortex_animatedCube,cortex_rotatingCube}.abc >/dev/null
run_pytest "$outside/test_simulations.py"
