# Holds `build` against outside programs: a schema validator, Make, Ninja, Bash, and strace's injected faults.

use_vatforge
apt_install make ninja-build strace
pip_install check-jsonschema

root=$PWD
mkdir -p "$SCRATCH/build/art" && cd "$SCRATCH/build"
ln -s "$VATFORGE" vatforge
PATH="$PWD:$PATH"
cp "$root/testdata/flap.gltf" 'art/a flap #1.gltf'

# The first fenced block of a language in the manual.
example() { awk -v start="\`\`\`$1" '$0 == start {on = 1; next} on && /^```/ {exit} on' "$root/docs/recipes.md"; }
refused() { if "$@" >/dev/null 2>&1; then echo "Should have failed: $*"; exit 1; fi; }

echo "--- Schemas"
valid() { check-jsonschema --schemafile "$root/crates/vatforge/schemas/$1.schema.json" "${@:2}"; }
check-jsonschema --check-metaschema "$root"/crates/vatforge/schemas/*.json
vatforge init
example yaml >manual.yaml
cat >varied.yaml <<YAML
x-small: &small {source: art/*.gltf, fps: 5}
defaults: {output: varied, clip: 0}
assets:
  - {<<: *small, name: packed, normals: packed, loop: Flap, target: godot}
  - {<<: *small, source: $root/testdata/scout.glb, name: bone, mode: bone,
     limits: {budget: 1B}, waivers: {rule: budget, reason: a test}}
  - {source: $root/testdata/scout.glb, clip: , fps: 5, lods: [0.5], shadow-mesh: true}
  - missing.glb
YAML
valid recipe vatforge.yaml manual.yaml varied.yaml
refused vatforge build varied.yaml --report json=report.json
valid report report.json
valid manifest varied/{packed,bone,scout}.vat.json
for mistake in 'fsp: 30' 'normals: paked' 'clips: [{as: Wave}]' 'limits: {loop-seem: 1mm}'; do
  echo "assets: [{source: a.glb, $mistake}]" >wrong.yaml
  refused valid recipe wrong.yaml
done

echo "--- Make and Ninja, with the manual's rules"
example make >Makefile
example ninja >build.ninja
for tool in make ninja; do
  rm -f baked.stamp
  [[ "$($tool)" == *"1 asset"* && "$($tool)" != *asset* ]] || exit 1
  # A change within the clock tick of the stamp is invisible to both tools.
  sleep 1; echo >>'art/a flap #1.gltf'
  [[ "$($tool)" == *"1 built"* ]] || exit 1
  sleep 1; cp art/a*.gltf art/new.gltf
  [[ "$($tool)" == *"1 built, 1 unchanged"* ]] || exit 1
  sleep 1; rm art/new.gltf baked/new*
  [[ "$($tool)" == *"1 asset, 1 unchanged"* ]] || exit 1
done

echo "--- Completion in Bash"
bash -c 'source <(vatforge completions bash)
  COMP_WORDS=(vatforge build --sha) COMP_CWORD=2; _vatforge vatforge --sha build; [[ "${COMPREPLY[*]}" == --shard ]]'

echo "--- A kill or a full disk at every write and rename"
bake=(vatforge bake "$root/testdata/flap.gltf" --threads 1)
"${bake[@]}" -o old --fps 10 >/dev/null
"${bake[@]}" -o new >/dev/null
for fault in write:error=ENOSPC write:signal=KILL /^rename:signal=KILL; do
  for ((call = 1; ; call++)); do
    rm -rf out && cp -r old out
    (strace -f -o /dev/null -e "inject=$fault:when=$call" "${bake[@]}" -o out; exit) >/dev/null 2>&1 && break
    if diff -rq -x '*.tmp' out old >/dev/null || diff -rq -x '*.tmp' out new >/dev/null; then
      vatforge check out/flap.vat.json >/dev/null
    else
      [[ $fault == *rename* && "$(vatforge check out/flap.vat.json)" == *"error [stale]"* ]] || exit 1
    fi
    "${bake[@]}" -o out >/dev/null
    diff -r out new
    ((call < 100)) || exit 1
  done
  echo "$fault: $((call - 1)) places"
  ((call > 4)) || exit 1
done

echo "--- A rename that fails, once or from then on"
for lasting in '' +; do
  for ((call = 1; ; call++)); do
    rm -rf out && cp -r old out
    strace -f -o /dev/null -e "inject=/^rename:error=EACCES:when=$call$lasting" "${bake[@]}" -o out >/dev/null 2>&1 && break
    diff -r out old
    ((call < 100)) || exit 1
  done
  diff -r out new
  ((call > 4)) || exit 1
done
