# Plays bakes and the crate's example in Bevy, and compares its pictures of them with its pictures of their sources.

use_vatforge
source crates/vatforge-targets/tests/engines/setup.sh
alone bevy build_bevy
run_engine_tests test_bevy.py
