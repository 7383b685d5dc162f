# Cross-fades a real character with fingers through the three decoders, on Mesa.

use_vatforge
source crates/vatforge-targets/tests/python/setup.sh
run_tests test_fades.py -k spikes
