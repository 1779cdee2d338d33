"""Packs a wheel from a build, and installs it in the Python that PARFOCAL_PEERS names."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

source, build = sys.argv[1:]
if not (python := os.environ.get("PARFOCAL_PEERS")):
    print("Skipped: PARFOCAL_PEERS is not set.")
    sys.exit(77)
with tempfile.TemporaryDirectory() as folder:
    packing = ["wheel", source, "--no-build-isolation", "--no-deps", "-C", f"from-build={build}", "-w", folder]
    subprocess.run([sys.executable, "-m", "pip", *packing], check=True)
    wheel = next(Path(folder).glob("*.whl"))
    subprocess.run([python, "-m", "pip", "install", "--no-index", "--no-deps", "--force-reinstall", wheel], check=True)
