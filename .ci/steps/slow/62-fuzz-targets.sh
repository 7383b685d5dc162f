# Lints the fuzz targets, and with them the library without its preview and scatter features.

# They are outside the workspace, and borrow its versions.
cd crates/dev/fuzz
cp "$CHECKOUT/Cargo.lock" .
cargo fmt --check
# Nothing is linked, so naming a library that is not there saves compiling libFuzzer.
CUSTOM_LIBFUZZER_PATH=/unused/libfuzzer.a cargo clippy --quiet --target-dir "$CHECKOUT/target" -- -D warnings
