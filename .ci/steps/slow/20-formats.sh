# Bakes the scout in every format and layout, and by each search, for the independent checker and the Khronos validator.

use_vatforge
source .ci/prove.sh

scout=testdata/scout.glb
sampled="--sample-with $VATFORGE --frames 8"
for format in exr16 exr32 png16 png8x2; do
  prove $scout "--position-format $format" "--frames 12"
done
prove $scout "--position-format png8 --max-error 5mm" "--frames 12 --max-error 0.005"
prove $scout "--no-normalize --compression none" "--frames 12"
prove $scout "--shared-range --power-of-two --compression max" "--frames 12"
prove $scout "--columns 100 --max-size 1024 --index-uv 3 --fps 12" "--frames 12"
prove $scout "--normals none" "--frames 12 --no-normals"
prove $scout "--clip W* --tangents off" "--frames 12 --some-clips"
prove $scout "" "$sampled"
for format in exr32 png16 png8x2; do
  prove $scout "--normals packed --position-format $format" "$sampled"
done
prove_by_sampling $scout "--position-format png11" "--frames 8"
prove_by_sampling $scout "--mode basis --lods 0.5" "--frames 8"
prove_by_sampling $scout "--fps auto --max-error 1%" ""
prove_by_sampling $scout "--budget 40KiB --lods 0.5" ""
validate_glb "$SCRATCH"/*/model_mesh.glb
