# Opens our FBX meshes in Blender, and compares them with the GLB meshes of the same bakes.

use_vatforge
pairs=()
for layout in "" labs3-unreal labs3-unity labs-legacy openvat; do
  for format in fbx glb; do
    folder="$SCRATCH/interop-$layout-$format"
    "$VATFORGE" bake testdata/scout.glb -o "$folder" --clip Walk --mesh-format $format ${layout:+--layout $layout} >/dev/null
    pairs+=("$(find "$folder" -name "*.$format")")
  done
done
bpy_python crates/interop/tests/python/fbx_in_blender.py "${pairs[@]}" | grep 'corners agree'
