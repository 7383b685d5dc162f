# Installs what these tests need. The CI steps source it from the top of the repository.
apt_install glslang-tools spirv-cross libegl-dev libgl-dev libgl1-mesa-dri mesa-vulkan-drivers
TARGETS=crates/vatforge-targets
pip_install -r "$TARGETS/tests/python/requirements.txt"

# Mesa's software drivers, also on a machine that has a GPU.
export LIBGL_ALWAYS_SOFTWARE=1 EGL_PLATFORM=surfaceless XDG_RUNTIME_DIR="$SCRATCH"
export VK_ICD_FILENAMES="/usr/share/vulkan/icd.d/lvp_icd.$(uname -m).json"

run_tests() {
  (cd "$TARGETS/tests/python" && pytest -q --tb=short -p no:cacheprovider --basetemp "$SCRATCH/pytest" "$@")
}
