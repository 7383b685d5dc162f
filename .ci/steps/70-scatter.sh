# Scatters the manual's showground, and has the Khronos validator and Blender read the result.

command -v npm >/dev/null || apt_install nodejs npm
pip_install numpy pillow ruff
npm install --prefix "$CACHE/validator" --ignore-scripts --no-audit --no-fund --prefer-offline --loglevel=error \
  gltf-validator@2.0.0-dev.3.10
outside=crates/vatforge-scatter/tests/outside
ruff check --no-cache --line-length 120 "$outside"
ruff format --no-cache --line-length 120 --check "$outside"

"$VATFORGE" bake testdata/scout.glb -o "$SCRATCH" >/dev/null
python "$outside/paint_maps.py" "$SCRATCH"
cp "$outside/showground.yaml" "$SCRATCH"
"$VATFORGE" scatter "$SCRATCH/showground.yaml" -o "$SCRATCH/full.glb" --csv "$SCRATCH/full.csv" --map "$SCRATCH/full.png"
sed 's/density: .*/density: 0/' "$outside/showground.yaml" >"$SCRATCH/empty.yaml"
"$VATFORGE" scatter "$SCRATCH/empty.yaml" -o "$SCRATCH/empty.glb" >/dev/null

for file in full empty; do
  NODE_PATH="$CACHE/validator/node_modules" node -e '
    require("gltf-validator").validateBytes(new Uint8Array(fs.readFileSync(process.argv[1])), {maxIssues: 0}).then(({issues}) => {
      const faults = issues.messages.filter((message) => message.severity <= 1);
      console.log("Khronos validator, errors and warnings:", faults);
      process.exitCode = faults.length ? 1 : 0;
    })' "$SCRATCH/$file.glb"
done
# The validator checks the accessors but does not know EXT_mesh_gpu_instancing. Blender does.
bpy_python "$outside/compare_in_blender.py" "$SCRATCH/full.glb" "$SCRATCH/full.csv" | tail -n 1
