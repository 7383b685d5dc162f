# Installs what these tests need. The CI steps source it from the top of the repository.
OUTSIDE=crates/scene/tests/outside
pip_install -r "$SHARED/tools/requirements.txt" pillow pytest ruff
ruff check --no-cache --line-length 120 "$OUTSIDE"
ruff format --no-cache --line-length 120 --check "$OUTSIDE"

run_tests() {
  PYTHONPATH="$SHARED/tools" pytest -q -p no:cacheprovider --basetemp "$SCRATCH/pytest" "${@/#/$OUTSIDE/}"
}
