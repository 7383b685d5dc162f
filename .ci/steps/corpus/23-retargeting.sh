# Every humanoid's clips on every other humanoid, against the reference poser.

use_vatforge
install_checker
outside=crates/vatforge/tests/outside
PYTHONPATH="$CHECKER:$outside" python "$outside/retarget/pairings.py"
