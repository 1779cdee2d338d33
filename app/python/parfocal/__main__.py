"""The `parfocal` command, which is a native program beside this file."""

import os
import signal
import subprocess
import sys

from parfocal._jobs import PROGRAM


def main() -> None:
    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl+C reaches the program by itself.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([PROGRAM, *sys.argv[1:]]))
    os.execv(PROGRAM, ["parfocal", *sys.argv[1:]])


if __name__ == "__main__":
    main()
