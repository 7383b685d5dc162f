# Bakes public caches, Blender's cloth and stages from Pixar's USD library, and compares the decoded motion with theirs.
source crates/scene/tests/outside/setup.sh
apt_install time
pip_install usd-core

export BLENDER_CLOTH="$SCRATCH/cloth"
mkdir "$BLENDER_CLOTH"
bpy_python "$OUTSIDE/export_cloth.py" "$BLENDER_CLOTH" >/dev/null
run_tests test_caches.py test_usd.py
validate_glb "$SCRATCH"/pytest/*[0-9]/model_mesh.glb
