# Runs the quick tier of .ci/run, which needs nothing from outside the repository.
name: Pull request

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: quick-${{ github.ref }}
  cancel-in-progress: true

jobs:
  quick:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      CARGO_INCREMENTAL: "0"
    steps:
      - uses: actions/checkout@v4
      # The oldest Rust that Cargo.toml allows. A newer clippy would fail pull requests for lints that they did not cause.
      - run: |
          rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
          rustup default 1.95
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cargo/registry
            target
          key: quick-${{ hashFiles('Cargo.lock', 'Cargo.toml', '.github/workflows/pull-request.yml') }}
      - run: .ci/run quick
