# Bakes gltfpack's meshopt files, and compares the result with what the maker's decoder gives.

use_vatforge
install_checker pillow pytest
install_compression_tools
run_pytest crates/scene/tests/outside/test_compressed.py
validate_glb "$SCRATCH"/pytest/test_gltfpacks_output*[0-9]/model_mesh.glb
