# Root motion, speeds and sockets of real characters, against the reference poser.

use_vatforge
install_checker
outside=crates/vatforge/tests/outside
PYTHONPATH="$CHECKER:$outside" python "$outside/motion/against_source.py"
PYTHONPATH="$CHECKER:$outside" python "$outside/motion/speeds.py"
