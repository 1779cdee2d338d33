"""Makes the installers of the system that BUILD is for: python -m parfocal_packaging BUILD FOLDER"""

import importlib
import os
import sys
import tempfile
from pathlib import Path

from parfocal_packaging.build import Build

_MODULES = {"Linux": "linux", "Windows": "windows", "Darwin": "macos"}
_MOST_BYTES = 150_000_000


def main(build: Build, folder: Path) -> None:
    os.umask(0o022)
    folder.mkdir(parents=True, exist_ok=True)
    system = importlib.import_module(f"parfocal_packaging.{_MODULES[build.system]}")
    with tempfile.TemporaryDirectory() as scratch:
        for package in system.make_packages(build, Path(scratch), folder):
            size = package.stat().st_size
            print(f"{package} ({size / 1e6:.0f} MB)")
            if size > _MOST_BYTES:
                sys.exit(f"That is over {_MOST_BYTES // 10**6} MB. Look for a library that has crept in.")


if __name__ == "__main__":
    main(Build(Path(sys.argv[1])), Path(sys.argv[2]).absolute())
