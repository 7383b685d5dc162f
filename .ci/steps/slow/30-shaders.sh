# Runs the GLSL, HLSL and WGSL decoders on Mesa, and compares them with the reference decoder.

use_vatforge
source crates/vatforge-targets/tests/python/setup.sh
run_tests test_decoders.py test_fades.py test_jumps.py test_packings.py test_parts.py test_simulations.py
