# Clicks through every control of the preview page, in headless Chromium.

use_vatforge
apt_install chromium
install_web_tools
cd crates/vatforge-targets/preview
node --test --test-reporter=spec test/*.test.js
