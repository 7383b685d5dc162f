# Holds the error that `bake` and `check` report between frames against dense random times, on real models.

use_vatforge
source .ci/prove.sh
khronos="$CORPUS/khronos"

prove_in_play "$khronos/RiggedSimple.gltf" "--fps auto --max-error 1%" "--times 2000"
prove_in_play "$khronos/Fox.glb" "--budget 500KiB"
prove_in_play "$khronos/Fox.glb"
prove_in_play "$khronos/CesiumMan.glb" "--fps auto --max-error 1%"
prove_in_play "$CORPUS/characters/kaykit_knight.glb" "--clip 2H_Melee_Attack_Spin --clip Dodge_Left" "--times 100"
for model in BoxAnimated.gltf AnimatedMorphCube.glb InterpolationTest/InterpolationTest.gltf; do
  prove_in_play "$khronos/$model"
  prove_in_play "$khronos/$model" "--fps 3"
done

# The Fox has flat faces, so many of its points differ only in their normals, which a check must tell apart.
"$VATFORGE" bake "$khronos/Fox.glb" -o "$SCRATCH/labs" --layout labs3-unreal --check
