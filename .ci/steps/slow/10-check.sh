# Holds `check` against an independent decoder and real tools, and its reports against real parsers and schemas.

use_vatforge
install_report_readers
run_pytest cli/tests/outside/test_check.py
