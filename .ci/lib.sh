# What every step may rely on.

export CHECKOUT="$PWD"
export CHECKER="$PWD/crates/dev/checker"
export PYTHONPATH="$CHECKER"
export CACHE="${VATFORGE_CI_CACHE:-$HOME/.cache/vatforge-ci}"
export PATH="$CACHE/venv/bin:$PATH"
export PYTHONDONTWRITEBYTECODE=1
SCRATCH="$(mktemp -d)"
export SCRATCH
trap 'rm -rf "$SCRATCH"' EXIT

fail() {
  echo "$*" >&2
  exit 1
}

# alone NAME COMMAND...: steps run side by side, so whatever they install or build for each other takes turns.
alone() {
  mkdir -p "$CACHE"
  (
    flock 9
    "${@:2}" 9>&-
  ) 9>"$CACHE/$1.lock"
}

# Builds what `cargo test` needs. Always the same packages and features, so that cargo compiles them only once.
build_tests() {
  cargo build --locked --workspace --all-features --all-targets
}

# Sets VATFORGE to the program under test, and builds it unless the caller has named one.
use_vatforge() {
  [[ -n "${VATFORGE:-}" ]] || alone vatforge build_vatforge
  export VATFORGE="${VATFORGE:-$RUN/vatforge}"
}

# The steps get a copy, because one of them builds other programs of this name in the same folder.
build_vatforge() {
  [[ ! -e "$RUN/vatforge" ]] || return 0
  if [[ $PROFILE == release ]]; then cargo build --release --locked -p vatforge-cli; else build_tests; fi
  cp "$CHECKOUT/target/$PROFILE/vatforge" "$RUN"
}

use_corpus() {
  CORPUS="$(realpath -m "${CORPUS:-../shared/corpus}")"
  [[ -d "$CORPUS/khronos" ]] ||
    fail "This step needs the corpus of public models, which is not at $CORPUS." \
      "Set CORPUS to its folder, or run only the steps that do not need it: .ci/run quick slow"
  export CORPUS
}

apt_install() {
  alone apt apt_install_missing "$@"
}

apt_install_missing() {
  local package missing=()
  for package in "$@"; do
    [[ "$(dpkg-query -W -f='${Status}' "$package" 2>/dev/null)" == *"ok installed" ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >/dev/null
}

pip_install() {
  alone pip pip_install_in_venv "$@"
}

pip_install_in_venv() {
  [[ -x "$CACHE/venv/bin/pip" ]] || python3 -m venv "$CACHE/venv"
  "$CACHE/venv/bin/pip" install --quiet --disable-pip-version-check "$@"
}

# Installs what the checker imports, and any other packages named.
install_checker() {
  pip_install -r "$CHECKER/requirements.txt" "$@"
}

# A corpus step runs the tests that are marked `corpus`, and any other step runs the rest.
run_pytest() {
  local marks="not corpus"
  [[ -z "${CORPUS:-}" ]] || marks=corpus
  pytest -q -p no:cacheprovider --basetemp "$SCRATCH/pytest" -o markers=corpus -m "$marks" "$@"
}

# npm_install NAME PACKAGE...: installs the packages once, into the folder of that name in the cache.
npm_install() {
  command -v npm >/dev/null || apt_install nodejs npm
  alone npm npm_install_once "$@"
}

npm_install_once() {
  local folder="$CACHE/$1" packages="${*:2}"
  [[ "$(cat "$folder/installed" 2>/dev/null)" != "$packages" ]] || return 0
  npm install --prefix "$folder" --ignore-scripts --no-audit --no-fund --loglevel=error "${@:2}"
  echo "$packages" >"$folder/installed"
}

# Installs the npm package's tools, which the preview and the other scripts use too.
WEB="$PWD/crates/vatforge-targets/web"
install_web_tools() {
  command -v npm >/dev/null || apt_install nodejs npm
  alone npm install_web_tools_once
  PATH="$WEB/node_modules/.bin:$PATH"
}

install_web_tools_once() {
  [[ "$WEB/node_modules/.package-lock.json" -nt "$WEB/package-lock.json" ]] ||
    npm ci --prefix "$WEB" --ignore-scripts --no-audit --no-fund --prefer-offline --loglevel=error
}

# The makers' own decoders of Draco and meshopt, and gltfpack.
install_compression_tools() {
  npm_install compressed gltfpack@1 meshoptimizer@1 draco3dgltf@1 @gltf-transform/core@4 @gltf-transform/extensions@4
  export NODE_TOOLS="$CACHE/compressed"
}

# The parsers and schemas that read our reports. The first npm package is there for its copy of the SARIF schema.
install_report_readers() {
  install_checker check-jsonschema cmarkgfm html5lib jsonschema junitparser pytest pyyaml
  npm_install check @microsoft/jest-sarif@1.0.0-beta.0 gltfpack@1.3.0
  export NODE_TOOLS="$CACHE/check/node_modules"
}

# Runs Python with Blender as a module. It has its own environment, because it pins an old numpy.
bpy_python() {
  alone bpy install_bpy >&2
  "$CACHE/bpy/bin/python" "$@"
}

install_bpy() {
  [[ ! -e "$CACHE/bpy/installed" ]] || return 0
  apt_install libx11-6 libxrender1 libxxf86vm1 libxfixes3 libxi6 libxkbcommon0 libsm6 libgl1
  python3 -m venv "$CACHE/bpy"
  "$CACHE/bpy/bin/pip" install --quiet --disable-pip-version-check --no-compile "bpy==4.5.*"
  touch "$CACHE/bpy/installed"
}

# Has the Khronos validator read GLB files, and fails on any error.
validate_glb() {
  npm_install validator gltf-validator@2.0.0-dev.3.10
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
