# Holds scenes that hide, mirror, instance and constrain their parts against the independent checker.

use_vatforge
source .ci/prove.sh

cases=testdata/cases/reported
prove $cases/gpu_instances.glb "" ""
prove $cases/constraint.vrm "" ""
prove $cases/second_scene.glb "--scene Hero" ""
prove $cases/variants.glb "" ""
prove $cases/missing_image.glb "" ""

modes=("bone --skin-normals" soft)
for seed in 0 1 2 3; do
  python "$CHECKER/random_scene.py" $seed "$SCRATCH/random.gltf"
  # The mode is unquoted so that it splits into words.
  "$VATFORGE" bake "$SCRATCH/random.gltf" -o "$SCRATCH/random$seed" --name model --check --mode ${modes[seed % 2]} >/dev/null
  python "$CHECKER/check_drawn.py" "$SCRATCH/random.gltf" "$SCRATCH/random$seed/model.vat.json" --sample-with "$VATFORGE"
done
validate_glb "$SCRATCH"/*/model_mesh.glb
