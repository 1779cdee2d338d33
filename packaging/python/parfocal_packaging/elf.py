"""Libraries on Linux."""

import os
import re
from pathlib import Path

from parfocal_packaging.libraries import Libraries

# The system's own knows where the drivers are.
LOADER = "libOpenCL.so.1"
_VENDORS = b"/etc/OpenCL/vendors"
# A second C++ runtime shares its locale's unique symbols with the first, whatever its name, and silently breaks the
# streams of every other library in the process.
_RUNTIME = ("libstdc++.so.6", "libgcc_s.so.1")


class Elf(Libraries):
    @property
    def clfft(self) -> Path:
        return self.tools.prefix / "lib/libclFFT.so.2"

    def needed(self, binary: Path) -> set[str]:
        return set(self.tools.run("patchelf", "--print-needed", binary, capture=True).split())

    def is_of_the_system(self, name: str) -> bool:
        return re.match(r"(ld-linux[-\w]*|lib(c|m|mvec|dl|pthread|resolv|rt|util))\.so", name) is not None

    def carry_in_wheel(self, binaries: list[Path], package: Path) -> list[Path]:
        folder = package / "libraries"
        originals = self.closure(binaries, [LOADER, *_RUNTIME])
        # A process holds one library of each name, so under their own they would clash with other packages'.
        names = {
            name: name if name == self.clfft.name else name.replace(".so", "-parfocal.so", 1) for name in originals
        }
        for name, original in originals.items():
            self.copy(original, folder / names[name])
            self.tools.run("patchelf", "--set-soname", names[name], folder / names[name])
        for binary in [*binaries, *folder.iterdir()]:
            for name in self.needed(binary) & names.keys():
                self.tools.run("patchelf", "--replace-needed", name, names[name], binary)
            self.search_in(binary, folder)
        return [*originals.values(), self.carry_loader(folder)]

    def carry_loader(self, folder: Path) -> Path:
        """Under a name that is tried only where the system has no loader. Gives the original."""
        original, copy = self.tools.prefix / "lib" / LOADER, folder / "libOpenCL-parfocal.so.1"
        self.copy(original, copy)
        # conda has written the environment's own list of drivers into it, which no user has.
        content, count = re.subn(
            rb"(?<=\0)/[^\0]*" + _VENDORS + rb"\0", lambda path: _VENDORS.ljust(len(path[0]), b"\0"), copy.read_bytes()
        )
        if count != 1:
            raise RuntimeError(f"{original} names {count} folders of drivers, not one.")
        copy.write_bytes(content)
        return original

    def copy(self, original: Path, copy: Path) -> None:
        copy.parent.mkdir(parents=True, exist_ok=True)
        self.tools.run("strip", "--strip-unneeded", "-o", copy, original)

    def search_in(self, binary: Path, folder: Path) -> None:
        path = f"$ORIGIN/{os.path.relpath(folder, binary.parent)}"
        self.tools.run("patchelf", "--force-rpath", "--set-rpath", path, binary)
