# Bakes Blender's cloth and stages from Pixar's USD library, and compares the decoded motion with theirs.

use_vatforge
apt_install time
install_checker pillow pytest usd-core

outside=crates/scene/tests/outside
export BLENDER_CLOTH="$SCRATCH/cloth"
mkdir "$BLENDER_CLOTH"
bpy_python "$outside/export_cloth.py" "$BLENDER_CLOTH" >/dev/null
run_pytest "$outside"/test_{caches,usd,usd_scenes}.py
validate_glb "$SCRATCH"/pytest/*[0-9]/model_mesh.glb
