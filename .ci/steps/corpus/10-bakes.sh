# Bakes the public models in soft and bone mode, for the independent checker and the Khronos validator.

use_vatforge
source .ci/prove.sh

for_each_model prove_defaults "$CORPUS"/{khronos,conformance,characters}
for_each_model prove_bones "$CORPUS"/{khronos,characters}
validate_glb "$SCRATCH"/*/model_mesh.glb
