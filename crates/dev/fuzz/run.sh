#!/usr/bin/env bash
# Fuzzes one reader with libFuzzer, on stable Rust: run.sh TARGET SECONDS [FOLDER OF MORE SEEDS]...
set -euo pipefail
here="$(cd "$(dirname "$0")" && pwd)"
reader="$1" seconds="$2"
shift 2

coverage="-Cpasses=sancov-module"
for option in level=4 inline-8bit-counters pc-table trace-compares; do
  coverage+=" -Cllvm-args=-sanitizer-coverage-$option"
done
# Naming the target keeps the flags away from build scripts.
host="$(rustc --print host-tuple)"
RUSTFLAGS="$coverage" cargo build --release --manifest-path "$here/Cargo.toml" --target "$host"

corpus="$here/work/$reader"
mkdir -p "$corpus"
testdata="$here/../../../testdata"
[[ ! -d "$here/seeds/$reader" ]] || cp "$here/seeds/$reader"/* "$corpus"
case "$reader" in
  gltf) cp "$testdata/flap.gltf" "$testdata"/cases/reported/*.{glb,vrm} "$corpus" ;;
  usd) cp "$testdata"/cases/reported/*.usda "$corpus" ;;
  clips) cp "$testdata/cases/salute.bvh" "$corpus" ;;
  points) cp "$testdata/cases/reported/garment.mdd" "$corpus" ;;
esac
# The manifest target bakes its own seeds into the corpus.
CORPUS="$corpus" TMPDIR="$here/work" "$here/target/$host/release/$reader" -max_total_time="$seconds" -max_len=32768 \
  -timeout=120 -rss_limit_mb=2048 -print_final_stats=1 -artifact_prefix="$corpus-" "$corpus" "$@"
