# The C library under valgrind, and the wheel in a fresh environment and in Blender. Each must bake the command's bytes.

use_vatforge
apt_install valgrind
pip_install maturin
bake_reference "$SCRATCH/command"

build_tests
cc -std=c99 -Wall -Wextra -Werror -pedantic -pthread -I crates/vatforge-c/include crates/vatforge-c/tests/use.c \
  -L target/debug -l vatforge_c -Wl,-rpath,"$PWD/target/debug" -o "$SCRATCH/use"
c++ -fsyntax-only -Wall -Werror -x c++ crates/vatforge-c/include/vatforge.h
valgrind --quiet --error-exitcode=9 --leak-check=full --errors-for-leak-kinds=definite,indirect --show-possibly-lost=no \
  "$SCRATCH/use" testdata/scout.glb "$SCRATCH"
diff -r "$SCRATCH/command" "$SCRATCH/c"

package="$PWD/crates/vatforge-python"
CARGO_INCREMENTAL=0 maturin build --locked --manifest-path "$package/Cargo.toml" --out "$SCRATCH/wheel"
cp testdata/scout.glb "$SCRATCH"
cd "$SCRATCH"
python3 -m venv fresh
fresh/bin/pip install --quiet --disable-pip-version-check wheel/vatforge-*-abi3-*.whl pytest
fresh/bin/pytest -q -p no:cacheprovider "$package/tests"
fresh/bin/python -c 'import vatforge; vatforge.bake("scout.glb", "python", name="hero", fps=12, clips=["Walk"], lods=[0.5])'
diff -r command python

fresh/bin/pip install --quiet --disable-pip-version-check --no-deps --target for-blender wheel/*.whl
PYTHONPATH="$SCRATCH/for-blender:$package/examples" bpy_python "$package/tests/in_blender.py" cloth | tail -n 1
