"""The `ontopic` command."""

import signal
import sys

from . import _native


def main() -> None:
    # Every change is a transaction, so Ctrl-C may end the process at once, as it ends the Rust binary.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.command(["ontopic", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
