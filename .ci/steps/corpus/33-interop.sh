# Converts real Labs and OpenVAT exports, and takes public characters through each layout.

use_vatforge
install_checker pytest
run_pytest crates/interop/tests/python
