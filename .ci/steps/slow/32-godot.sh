# Imports bakes into Debian's Godot, and compares its pictures of them with its pictures of their sources.

use_vatforge
source crates/vatforge-targets/tests/engines/setup.sh
alone godot install_godot
run_engine_tests test_godot.py
