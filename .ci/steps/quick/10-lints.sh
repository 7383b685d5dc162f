# Formatting, lints and types of the Rust, Python and JavaScript.

cargo fmt --all --check
cargo clippy --workspace --all-targets --all-features --locked -- -D warnings

install_checker mypy ruff scipy-stubs
ruff check --no-cache
ruff format --no-cache --check
mypy --cache-dir "$SCRATCH/mypy" --config-file crates/dev/mypy.ini "$CHECKER" crates/dev/bench/scripts
(cd crates/vatforge-python && mypy --cache-dir "$SCRATCH/mypy" python examples)

install_web_tools
(cd "$WEB" && npm run --silent lint && npm run --silent build)
(cd crates/vatforge-targets/preview && eslint . && tsc)
(cd crates/dev && eslint checker bench/scripts)
