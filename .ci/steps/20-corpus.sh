# Bakes real and awkward files, and has an independent checker and the Khronos validator read the results.

pip_install -r "$SHARED/tools/requirements.txt"

# prove SOURCE "BAKE FLAGS" "CHECKER FLAGS"
prove() {
  local source=$1 out verdict
  out="$(mktemp -d -p "$SCRATCH")"
  # The flags are unquoted so that they split into words.
  "$VATFORGE" bake "$source" -o "$out" --name model $2 >/dev/null || return 1
  verdict="$(python "$SHARED/tools/check_bake.py" "$source" "$out/model.vat.json" $3 2>&1)" ||
    { echo "FAILED ${source##*/} $2: $verdict"; return 1; }
  echo "${source##*/} $2: $verdict"
  rm "$out"/*.{png,exr} 2>/dev/null || true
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
export -f prove prove_defaults

find "$SHARED"/corpus/{khronos,conformance,characters} "$SHARED/cases/awkward" testdata/scout.glb \
  \( -name '*.glb' -o -name '*.gltf' -o -name '*.vrm' \) -print0 | sort -z |
  xargs -0 -n 1 -P "$(nproc)" bash -c 'prove_defaults "$0"'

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
validate_glb "$SCRATCH"/*/model_mesh.glb

for source in "$SHARED"/cases/broken/*; do
  status=0
  message="$(timeout 20 "$VATFORGE" bake "$source" -o "$SCRATCH/refused" 2>&1)" || status=$?
  echo "$message"
  [[ $status == 2 && "$message" == *"${source##*/}"* && ! -e "$SCRATCH/refused" ]] || exit 1
done
