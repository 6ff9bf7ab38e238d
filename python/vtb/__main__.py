"""`python -m vtb` is the program `vtb` that belongs to this package."""

import os
import signal
import sys

from . import _native


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which the program would inherit
    program = os.path.join(_native.installation, "bin", "vtb")
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
