# Tests the Unreal and Unity files as far as is possible without those engines, and lints Godot's and Bevy's.

use_vatforge
source crates/vatforge-targets/tests/python/setup.sh

# Only the compiler in this wheel is wanted, not PyTorch.
export SLANGC="$CACHE/slang/slangtorch/bin/slangc"
[[ -x "$SLANGC" ]] || pip_install --no-deps --target "$CACHE/slang" slangtorch==1.3.22

apt_install g++
export DOTNET_ROOT="$CACHE/dotnet/lib/dotnet" DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_TieredPGO=0
[[ -x "$DOTNET_ROOT/dotnet" ]] || micromamba create --quiet --yes -p "$CACHE/dotnet" -c conda-forge dotnet-sdk=8

mkdir "$SCRATCH/stub"
python "$TARGETS/tests/python/unreal_stub.py" >"$SCRATCH/stub/unreal.pyi"
(cd "$TARGETS/unreal" && MYPYPATH="$SCRATCH/stub" mypy --strict --no-site-packages --cache-dir "$SCRATCH/mypy" .)
gdlint "$TARGETS/godot" crates/dev/bench/scripts
gdformat --check "$TARGETS/godot" crates/dev/bench/scripts
rustfmt --edition 2024 --check "$TARGETS/bevy/src/lib.rs" "$TARGETS/bevy/examples/crowd.rs"

run_tests test_axes.py test_scripts.py test_unity_fbx.py test_unity.py test_unreal.py test_playback.py \
  test_engine_looks.py test_engine_modes.py
