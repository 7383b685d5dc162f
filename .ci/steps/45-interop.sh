# Converts real Labs and OpenVAT exports, takes characters through each layout, and opens our FBX files in Blender.
tests=crates/interop/tests/python
pip_install -r "$SHARED/tools/requirements.txt" pytest ruff
ruff check --no-cache "$tests"
ruff format --no-cache --check "$tests"
PYTHONPATH="$SHARED/tools" pytest -q -p no:cacheprovider --basetemp "$SCRATCH/interop-pytest" "$tests"

pairs=()
for layout in "" labs3-unreal labs3-unity labs-legacy openvat; do
  for format in fbx glb; do
    folder="$SCRATCH/interop-$layout-$format"
    "$VATFORGE" bake testdata/scout.glb -o "$folder" --clip Walk --mesh-format $format ${layout:+--layout $layout} >/dev/null
    pairs+=("$(find "$folder" -name "*.$format")")
  done
done
bpy_python "$tests/fbx_in_blender.py" "${pairs[@]}" | grep 'corners agree'
