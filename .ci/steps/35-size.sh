# Proves bone mode with the independent checker, and holds the searches to their sizes on real characters.

pip_install -r "$SHARED/tools/requirements.txt"
characters="$SHARED/corpus/characters"
knight="$characters/kaykit_knight.glb"
library="$characters/quaternius_library/AnimationLibrary_Godot_Standard.gltf"

# prove SOURCE "BAKE FLAGS" "CHECKER FLAGS"
prove() {
  local source=$1 out verdict
  out="$(mktemp -d -p "$SCRATCH")"
  # The flags are unquoted so that they split into words.
  "$VATFORGE" bake "$source" -o "$out" --name model --check $2 >"$out/log" || { cat "$out/log"; return 1; }
  verdict="$(python "$SHARED/tools/check_bake.py" "$source" "$out/model.vat.json" --sample-with "$VATFORGE" $3 2>&1)" ||
    { echo "FAILED ${source##*/} $2: $verdict"; return 1; }
  echo "${source##*/} $2: $verdict"
}

# Only the reasons in the manual may rule bone mode out.
prove_bones() {
  local flags="--mode bone" refusal
  refusal="$("$VATFORGE" bake "$1" -o "$(mktemp -d -p "$SCRATCH")" --name unproved $flags 2>&1 >/dev/null)" || true
  case "$refusal" in
    *"has no mesh"* | *"morph target"*"moves in clip"*) echo "$refusal" ;;
    *"no animation clips"*) prove "$1" "$flags --rest-pose --skin-normals" "--degrees 180" ;;
    *--skin-normals*) prove "$1" "$flags --skin-normals" "--frames 8 --degrees 180" ;;
    *) prove "$1" "$flags" "--frames 8" ;;
  esac
}
export -f prove prove_bones

find "$SHARED"/corpus/{characters,khronos} "$SHARED/cases/awkward" testdata/scout.glb \
  \( -name '*.glb' -o -name '*.gltf' -o -name '*.vrm' \) -print0 | sort -z |
  xargs -0 -n 1 -P "$(nproc)" bash -c 'prove_bones "$0"'
prove "$knight" "--mode auto" ""
prove testdata/scout.glb "--fps auto --max-error 1%" ""
prove testdata/scout.glb "--budget 40KiB --lods 0.5" ""
prove "$SHARED/corpus/khronos/BoxAnimated.gltf" "--mode auto --max-error 1% --lods 0.5" "--max-error 0.04"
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
bake() { "$VATFORGE" bake "$@" -o "$SCRATCH/sized" --name model --report json >"$report"; }

bake "$knight" --mode auto
holds "$report" "gpuBytes <= 6 * 2**20 and maxError <= errorLimit and maxNormalDegrees <= 1"
bake "$knight" --budget 512KiB
holds "$report" "0.95 * 2**19 <= gpuBytes <= 2**19"
status=0
bake "$knight" --budget 512KiB --max-error 1mm || status=$?
holds "$report" "$status == 1 and 'budget' in found"

# thins SOURCE MODE SHARE: keeps at most this share of the frames, and `check` finds no other clip over the limit.
thins() {
  bake "$1" --mode bone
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
