# A tag such as v0.1.0 builds the command, the C library, the wheel and the npm package, and drafts a release of them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  native:
    strategy:
      matrix:
        include:
          - {os: ubuntu-22.04, name: linux-x86_64, exe: vatforge, library: libvatforge_c.so}
          - {os: macos-latest, name: macos-arm64, exe: vatforge, library: libvatforge_c.dylib}
          - {os: windows-latest, name: windows-x86_64, exe: vatforge.exe, library: vatforge_c.dll, link: vatforge_c.dll.lib}
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal
      - run: cargo test --workspace --locked
      - run: cargo build --release --locked -p vatforge-cli -p vatforge-c
      - name: Bake with the program, and pack it
        env:
          FOLDER: vatforge-${{ matrix.name }}
        run: |
          target/release/${{ matrix.exe }} bake testdata/scout.glb -o out --check
          mkdir dist "$FOLDER"
          cp LICENSE README.md crates/vatforge-c/include/vatforge.h "$FOLDER"
          (cd target/release && cp ${{ matrix.exe }} ${{ matrix.library }} ${{ matrix.link }} "../../$FOLDER")
          tar -czf "dist/$FOLDER.tar.gz" "$FOLDER"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --out dist --manifest-path crates/vatforge-python/Cargo.toml
          manylinux: "2_28"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist

  npm:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: npm ci && npm pack
        working-directory: crates/vatforge-targets/web
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: crates/vatforge-targets/web/*.tgz

  draft:
    if: github.ref_type == 'tag'
    needs: [native, npm]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --generate-notes --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
