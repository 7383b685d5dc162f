"""The vatforge command."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler only sets a flag, which the command would never look at.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["vatforge", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
