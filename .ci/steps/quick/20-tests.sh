# The README's test command. With all features it also tests that the JSON schemas are up to date.

cargo test --locked --workspace --all-features
