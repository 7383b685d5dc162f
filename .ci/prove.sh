# Bakes models and compares the packages with their sources, using the checker that shares no code with vatforge.

install_checker

# prove SOURCE "BAKE FLAGS" "CHECKER FLAGS"
prove() {
  local source=$1 out verdict
  out="$(mktemp -d -p "$SCRATCH")"
  # The flags are unquoted so that they split into words.
  "$VATFORGE" bake "$source" -o "$out" --name model $2 >"$out/log" || { cat "$out/log"; return 1; }
  verdict="$(python "$CHECKER/check_bake.py" "$source" "$out/model.vat.json" $3 2>&1)" ||
    { echo "FAILED ${source##*/} $2: $verdict"; return 1; }
  echo "${source##*/} $2: $verdict"
  rm -f "$out"/*.{png,exr}
}

# The same, for packages that the checker cannot decode by itself: it asks `vatforge sample` for the poses.
prove_by_sampling() {
  prove "$1" "--check $2" "--sample-with $VATFORGE $3"
}

# prove_in_play SOURCE "BAKE FLAGS" "CHECKER FLAGS": neither `bake` nor `check` understates the error between frames.
prove_in_play() {
  local out
  out="$(mktemp -d -p "$SCRATCH")"
  "$VATFORGE" bake "$1" -o "$out" --name played --mode soft ${2:-} --fail-on never --report json >"$out/baked.json" &&
    "$VATFORGE" check "$out/played.vat.json" --source "$1" --fail-on never --report json >"$out/checked.json" &&
    echo -n "${1##*/} ${2:-}: " &&
    python "$CHECKER/check_in_play.py" "$1" "$out"/{played.vat,baked,checked}.json ${3:-}
}

prove_defaults() {
  local inspected
  inspected="$("$VATFORGE" inspect "$1" --report json)" || return 1
  if [[ "$inspected" != *'"parts"'* ]]; then
    echo "${1##*/} has no mesh"
  elif [[ "$inspected" == *'"rest_pose"'* ]]; then
    prove "$1" --rest-pose ""
  else
    prove "$1" "" ""
  fi
}

# Only the reasons in the manual may rule bone mode out.
prove_bones() {
  local flags="--mode bone" refusal
  refusal="$("$VATFORGE" bake "$1" -o "$(mktemp -d -p "$SCRATCH")" --name unproved $flags 2>&1 >/dev/null)" || true
  case "$refusal" in
    *"has no mesh"* | *"morph target"*"moves in clip"*) echo "$refusal" ;;
    *"no animation clips"*) prove_by_sampling "$1" "$flags --rest-pose --skin-normals" "--degrees 180" ;;
    *--skin-normals*) prove_by_sampling "$1" "$flags --skin-normals" "--frames 8 --degrees 180" ;;
    *) prove_by_sampling "$1" "$flags" "--frames 8" ;;
  esac
}
export -f prove prove_by_sampling prove_defaults prove_bones

# for_each_model FUNCTION PATH...
for_each_model() {
  find "${@:2}" \( -name '*.glb' -o -name '*.gltf' -o -name '*.vrm' \) -print0 | sort -z |
    xargs -0 -n 1 -P "$(nproc)" bash -c "$1"' "$0"'
}
