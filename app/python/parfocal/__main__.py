"""The `parfocal` command, which is a native program beside this file."""

import os
import signal
import subprocess
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).with_name("parfocal.exe" if sys.platform == "win32" else "parfocal")
    if sys.platform == "win32":
        # Windows cannot replace a process. Ctrl+C reaches the program by itself.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([program, *sys.argv[1:]]))
    os.execv(program, ["parfocal", *sys.argv[1:]])


if __name__ == "__main__":
    main()
