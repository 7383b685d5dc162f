# Runs the GLSL, HLSL and WGSL decoders on Mesa, and compares them with the reference decoder.
source crates/vatforge-targets/tests/python/setup.sh
run_tests test_decoders.py
