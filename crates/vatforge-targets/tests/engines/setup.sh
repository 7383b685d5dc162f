# Installs and builds the engines that can run in CI. The steps source it from the top of the repository.
# Neither function needs a build of vatforge.
ENGINES="$CHECKOUT/crates/vatforge-targets/tests/engines"
export GODOT="$CACHE/godot/godot"
export BEVY_PICTURES="$CACHE/bevy/target/debug/pictures"

install_godot() {
  apt_install debootstrap xvfb xauth
  [[ ! -x "$GODOT" ]] || return 0
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" "$ENGINES/install_godot" "$CACHE/godot" >"$CACHE/godot.log" 2>&1 || fail "$(tail "$CACHE/godot.log")"
}

# Lays the crate out as a bake does, inside the program that draws with it. Only a changed file is copied, so that
# cargo builds nothing twice.
build_bevy() {
  apt_install mesa-vulkan-drivers libvulkan1 rsync
  local targets="$CHECKOUT/crates/vatforge-targets" crate="$CACHE/bevy/vatforge-bevy"
  local copy=(rsync --recursive --checksum --mkpath)
  "${copy[@]}" "$ENGINES/bevy/" "$CACHE/bevy/"
  "${copy[@]}" "$targets/bevy/src" "$targets/bevy/examples" "$crate/"
  "${copy[@]}" "$targets/shaders/vat.wgsl" "$crate/src/"
  "${copy[@]}" "$targets/bevy/Cargo.toml.in" "$crate/Cargo.toml"
  cargo build --quiet --locked --manifest-path "$CACHE/bevy/Cargo.toml" --target-dir "$CACHE/bevy/target"
}

run_engine_tests() {
  install_checker pytest
  # Mesa's software drivers, also on a machine that has a GPU. Each shader draws a few small pictures, so optimising it
  # would take longer than it saves.
  export VK_DRIVER_FILES="/usr/share/vulkan/icd.d/lvp_icd.$(uname -m).json" GALLIVM_PERF=nopt XDG_RUNTIME_DIR="$SCRATCH"
  run_pytest --tb=short -rP --show-capture=stdout "${@/#/$ENGINES/}"
}
