# The npm package: lint, types, and its three.js and Babylon.js pictures in headless Chromium.

apt_install chromium
command -v npm >/dev/null || apt_install nodejs npm
cd crates/vatforge-targets/web
npm ci --ignore-scripts --no-audit --no-fund --prefer-offline --loglevel=error
npm run --silent lint
npm run --silent build
npm test --silent
