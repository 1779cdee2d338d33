"""Copies the shared libraries that our binaries need, so that they run without the build environment."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from parfocal_packaging.toolchain import Toolchain

# The system's loader knows where the drivers are. A second C++ runtime shares its locale's unique symbols with the
# first, whatever its name, and silently breaks the streams of every other library in the process.
_LEFT_OUT = {"libOpenCL.so.1", "libstdc++.so.6", "libgcc_s.so.1"}
# Opened at run time, by this name.
CLFFT = "libclFFT.so.2"


def carry(tools: Toolchain, binaries: list[Path], folder: Path) -> list[Path]:
    """Gives the originals of what it has copied into `folder`."""
    if sys.platform != "linux":
        print(f"The wheel uses the libraries in {tools.prefix}, so it works only on this computer.", file=sys.stderr)
        return []
    originals = closure(tools, [*binaries, tools.prefix / "lib" / CLFFT], _LEFT_OUT) | {
        CLFFT: tools.prefix / "lib" / CLFFT
    }
    # A process holds one library of each name, so under their own they would clash with other packages'.
    names = {name: name if name == CLFFT else name.replace(".so", "-parfocal.so", 1) for name in originals}
    folder.mkdir(parents=True)
    for name, original in originals.items():
        copy = copy_stripped(tools, original, folder / names[name])
        tools.run("patchelf", "--set-soname", names[name], copy)
    for binary in [*binaries, *folder.iterdir()]:
        for name in _needed(tools, binary) & names.keys():
            tools.run("patchelf", "--replace-needed", name, names[name], binary)
        search_in(tools, binary, folder)
    return list(originals.values())


def closure(tools: Toolchain, binaries: Iterable[Path], left_out: set[str]) -> dict[str, Path]:
    """By the name that they are asked for: the environment's libraries that these need, directly or not."""
    found: dict[str, Path] = {}
    waiting = list(binaries)
    while waiting:
        for name in _needed(tools, waiting.pop()) - found.keys() - left_out:
            if (library := tools.prefix / "lib" / name).exists():
                found[name] = library
                waiting.append(library)
    return found


def copy_stripped(tools: Toolchain, original: Path, copy: Path) -> Path:
    copy.parent.mkdir(parents=True, exist_ok=True)
    tools.run("strip", "--strip-unneeded", "-o", copy, original)
    return copy


def search_in(tools: Toolchain, binary: Path, folder: Path) -> None:
    tools.run("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{os.path.relpath(folder, binary.parent)}", binary)


def _needed(tools: Toolchain, binary: Path) -> set[str]:
    return set(tools.run("patchelf", "--print-needed", binary, capture=True).split())
