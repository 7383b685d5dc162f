# Bakes public Draco and meshopt files, and compares the result with what their makers' decoders give.

use_vatforge
install_checker pillow pytest
install_compression_tools
run_pytest crates/scene/tests/outside/test_compressed.py
validate_glb "$SCRATCH"/pytest/{model,test_gltfpacks_output}*[0-9]/model_mesh.glb
