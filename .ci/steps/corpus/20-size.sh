# Holds the searches to their sizes and errors on real characters and simulations.

use_vatforge
source .ci/prove.sh
knight="$CORPUS/characters/kaykit_knight.glb"
library="$CORPUS/characters/quaternius_library/AnimationLibrary_Godot_Standard.gltf"

prove_by_sampling "$knight" "--mode auto" ""
prove_by_sampling "$CORPUS/khronos/BoxAnimated.gltf" "--mode auto --max-error 1% --lods 0.5" "--max-error 0.04"
validate_glb "$SCRATCH"/*/model_mesh.glb

# holds REPORT EXPRESSION, in Python, of the report's metrics and its findings' counts by rule
holds() {
  python -c '
import json, sys
asset = json.load(open(sys.argv[1]))["assets"][0]
names = {**asset["metrics"], "found": {finding["rule"]: finding["count"] for finding in asset["findings"]}}
print(sys.argv[2], "of", names)
sys.exit(not eval(sys.argv[2], names))' "$@"
}
report="$SCRATCH/report.json"
bake() { "$VATFORGE" bake "$@" -o "$SCRATCH/sized" --name model --force --report json >"$report"; }

bake "$knight" --mode auto
holds "$report" "gpuBytes <= 1.1 * 2**20 and fetchesPerVertex <= 16 and maxError <= errorLimit and maxNormalDegrees <= 1"
bake "$knight" --budget 512KiB
holds "$report" "0.95 * 2**19 <= gpuBytes <= 2**19"
status=0
bake "$knight" --budget 512KiB --max-error 1mm || status=$?
holds "$report" "$status == 1 and 'budget' in found"

small="--mode auto --max-fetches 64 --check"
bake "$CORPUS/simulations/abc/houdini_softbody.abc" $small --max-error 0.5% --limit normal-error=5
holds "$report" "4 * gpuBytes <= 12 * 702 * 140 and maxErrorBetweenFrames <= errorLimit and maxNormalDegrees <= 5"
python -B crates/dev/bench/scripts/make_face.py "$SCRATCH/face.glb"
bake "$SCRATCH/face.glb" $small --max-error 0.1%
holds "$report" "10 * gpuBytes <= 12 * 10000 * 300 and maxErrorBetweenFrames <= errorLimit and maxNormalDegrees <= 1"
prove_by_sampling "$CORPUS/khronos/MorphStressTest.glb" "--mode auto" "--frames 8"

# thins SOURCE MODE SHARE: keeps at most this share of the mode's default frames, and `check` finds no other clip over the limit.
thins() {
  bake "$1" --mode "$2"
  local all missed
  all="$(python -c 'import json, sys; print(json.load(sys.stdin)["frameCount"])' <"$SCRATCH/sized/model.vat.json")"
  bake "$1" --mode "$2" --fps auto --max-error 1%
  holds "$report" "frames <= $3 * $all"
  "$VATFORGE" check "$SCRATCH/sized/model.vat.json" --source "$1" --report json >"$SCRATCH/checked.json"
  missed="$(python -c '
import json, sys
print(sum(f["count"] for f in json.load(sys.stdin)["assets"][0]["findings"] if f["rule"] == "between-frames"))' <"$report")"
  holds "$SCRATCH/checked.json" "maxError <= errorLimit and found.get('between-frames', 0) <= $missed"
}
for mode in soft bone; do
  thins "$knight" $mode 0.75
  thins "$library" $mode 0.55
done
