# The npm package's three.js and Babylon.js pictures, in headless Chromium.

use_vatforge
apt_install chromium
install_web_tools
cd "$WEB"
npm run --silent build
npm test --silent
