# Bakes Draco and meshopt files, and compares the result with what their makers' decoders give.
source crates/scene/tests/outside/setup.sh
command -v npm >/dev/null || apt_install nodejs npm

export NODE_TOOLS="$CACHE/compressed"
[[ -d "$NODE_TOOLS/node_modules/gltfpack" ]] ||
  npm install --prefix "$NODE_TOOLS" --ignore-scripts --no-audit --no-fund --loglevel=error \
    gltfpack@1 meshoptimizer@1 draco3dgltf@1 @gltf-transform/core@4 @gltf-transform/extensions@4
run_tests test_compressed.py
validate_glb "$SCRATCH"/pytest/{model,test_gltfpacks_output}*[0-9]/model_mesh.glb
