"""The `aid` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command line, and gives the exit status."""
    # The command handles Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(sys.argv, _native.__file__)


if __name__ == "__main__":
    sys.exit(main())
