# Draws a crowd of KayKit's knight with random parts, in headless Chromium.

use_vatforge
apt_install chromium
install_web_tools
cd "$WEB"
node scripts/copy-in.js
node --test --test-reporter=spec test/corpus/*.test.js
