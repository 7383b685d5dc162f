# What every step may rely on.

export CHECKOUT="$PWD"
export SHARED="${SHARED:-$PWD/../shared}"
export CACHE="${VATFORGE_CI_CACHE:-$HOME/.cache/vatforge-ci}"
export PATH="$CACHE/venv/bin:$PATH"
export PYTHONDONTWRITEBYTECODE=1
SCRATCH="$(mktemp -d)"
export SCRATCH
trap 'rm -rf "$SCRATCH"' EXIT

apt_install() {
  local package missing=()
  for package in "$@"; do
    [[ "$(dpkg-query -W -f='${Status}' "$package" 2>/dev/null)" == *"ok installed" ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}"
}

pip_install() {
  [[ -x "$CACHE/venv/bin/pip" ]] || python3 -m venv "$CACHE/venv"
  "$CACHE/venv/bin/pip" install --quiet --disable-pip-version-check "$@"
}

# Runs Python with Blender as a module. It has its own environment, because it pins an old numpy.
bpy_python() {
  if [[ ! -e "$CACHE/bpy/installed" ]]; then
    apt_install libx11-6 libxrender1 libxxf86vm1 libxfixes3 libxi6 libxkbcommon0 libsm6 libgl1
    python3 -m venv "$CACHE/bpy"
    "$CACHE/bpy/bin/pip" install --quiet --disable-pip-version-check --no-compile "bpy==4.5.*"
    touch "$CACHE/bpy/installed"
  fi >&2
  "$CACHE/bpy/bin/python" "$@"
}

# Has the Khronos validator read GLB files, and fails on any error.
validate_glb() {
  command -v npm >/dev/null || apt_install nodejs npm
  [[ -d "$CACHE/validator/node_modules/gltf-validator" ]] ||
    npm install --prefix "$CACHE/validator" --ignore-scripts --no-audit --no-fund --loglevel=error gltf-validator@2.0.0-dev.3.10
  NODE_PATH="$CACHE/validator/node_modules" node -e '
    (async () => {
      const files = process.argv.slice(1);
      for (const file of files) {
        const {issues} = await require("gltf-validator").validateBytes(new Uint8Array(fs.readFileSync(file)), {maxIssues: 0});
        if (issues.numErrors === 0) continue;
        console.log(file, issues.messages.filter((message) => message.severity === 0).slice(0, 5));
        process.exitCode = 1;
      }
      console.log(`The Khronos validator read ${files.length} files`);
    })()' "$@"
}

# The bake that the C test, the build script example and every install must repeat byte for byte.
bake_reference() {
  "$VATFORGE" bake "$CHECKOUT/testdata/scout.glb" -o "$1" --name hero --fps 12 --clip Walk --lods 0.5 >/dev/null
}

if [[ -z "${VATFORGE:-}" ]]; then
  cargo build --release --locked -p vatforge-cli
  VATFORGE="$PWD/target/release/vatforge"
fi
export VATFORGE
