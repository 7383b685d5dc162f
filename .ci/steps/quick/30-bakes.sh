# Bakes the scout and the awkward cases for the independent checker and the Khronos validator, and refuses the broken cases.

use_vatforge
source .ci/prove.sh

scout=testdata/scout.glb
for_each_model prove_defaults testdata/cases/awkward $scout
for_each_model prove_bones testdata/cases/awkward $scout
validate_glb "$SCRATCH"/*/model_mesh.glb
prove_in_play $scout "" "--times 100"
prove_in_play testdata/cases/awkward/cubic_spline.glb "--fps 2"

for source in testdata/cases/broken/*; do
  status=0
  message="$(timeout 20 "$VATFORGE" bake "$source" -o "$SCRATCH/refused" 2>&1)" || status=$?
  echo "$message"
  [[ $status == 2 && "$message" == *"${source##*/}"* && ! -e "$SCRATCH/refused" ]] || exit 1
done
