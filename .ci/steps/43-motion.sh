# Root motion and sockets of real characters, against the reference poser.

pip_install -r "$SHARED/tools/requirements.txt" ruff
outside=crates/vatforge/tests/outside
ruff check --no-cache --line-length 120 "$outside/motion"
ruff format --no-cache --line-length 120 --check "$outside/motion"
PYTHONPATH="$outside" python "$outside/motion/against_source.py"
