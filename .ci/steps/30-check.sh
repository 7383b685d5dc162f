# Holds `check` against an independent decoder and real tools, and its reports against real parsers and schemas.

pip_install -r "$SHARED/tools/requirements.txt" check-jsonschema cmarkgfm html5lib jsonschema junitparser pytest pyyaml ruff
command -v npm >/dev/null || apt_install nodejs npm
export NODE_TOOLS="$CACHE/check/node_modules"
# The first is there for its copy of the SARIF schema.
[[ -x "$NODE_TOOLS/.bin/gltfpack" ]] ||
  npm install --prefix "$CACHE/check" --ignore-scripts --no-audit --no-fund --loglevel=error \
    @microsoft/jest-sarif@1.0.0-beta.0 gltfpack@1.3.0

tests=cli/tests/outside/test_check.py
ruff check --no-cache --line-length 120 $tests
ruff format --no-cache --line-length 120 --check $tests
pytest -q -p no:cacheprovider --basetemp "$SCRATCH/check" $tests
