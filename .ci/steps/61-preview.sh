# The preview page: lint, types, and a click through every control in headless Chromium. It uses the npm package's tools.

apt_install chromium
command -v npm >/dev/null || apt_install nodejs npm
cd crates/vatforge-targets/preview
[[ -d ../web/node_modules ]] || npm ci --prefix ../web --ignore-scripts --no-audit --no-fund --prefer-offline --loglevel=error
../web/node_modules/.bin/eslint .
../web/node_modules/.bin/tsc
node --test --test-reporter=spec test/*.test.js
