# Has `check` pass the bake of every public model, with the error that the bake reported.

use_vatforge
install_report_readers
run_pytest cli/tests/outside/test_check.py
