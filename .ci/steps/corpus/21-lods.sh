# Simplifies real characters, and has the Khronos validator read every level.

use_vatforge
for name in kaykit_knight RobotExpressive lumberjack; do
  "$VATFORGE" bake "$CORPUS/characters/$name.glb" -o "$SCRATCH" --fps 10 --lods 0.5,0.25,0.1 --shadow-mesh \
    --report "json=$SCRATCH/$name.json" | grep '^  lod\|^  mesh'
  python3 -c '
import json, sys
asset = json.load(open(sys.argv[1]))["assets"][0]
assert asset["lods"][1]["triangles"] <= 0.3 * asset["metrics"]["triangles"]
assert all(0 < lod["error"] < 0.1 * asset["metrics"]["size"] for lod in asset["lods"])' "$SCRATCH/$name.json"
done
"$VATFORGE" sample "$SCRATCH/lumberjack.vat.json" --time 0.4 --lod 2 -o "$SCRATCH/pose.glb"
validate_glb "$SCRATCH"/*.glb
