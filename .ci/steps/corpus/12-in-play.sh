# Holds the error that `bake` and `check` report between frames against dense random times, on real models.

use_vatforge
source .ci/prove.sh

prove_in_play "$CORPUS/khronos/RiggedSimple.gltf" "--fps auto --max-error 1%" "--times 4000"
prove_in_play "$CORPUS/khronos/Fox.glb" "--budget 500KiB"
prove_in_play "$CORPUS/characters/kaykit_knight.glb" "--clip 2H_Melee_Attack_Spin* --clip Dodge_*"
for model in Fox.glb CesiumMan.glb BoxAnimated.gltf AnimatedMorphCube.glb InterpolationTest/InterpolationTest.gltf; do
  for flags in "" "--fps 3" "--fps auto --max-error 1%"; do
    prove_in_play "$CORPUS/khronos/$model" "$flags"
  done
done
