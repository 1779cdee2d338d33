"""Libraries on macOS."""

import os
import re
import shutil
from pathlib import Path, PurePosixPath

from parfocal_packaging.libraries import Libraries

# Parfocal opens Apple's OpenCL, so clFFT must too, and not Khronos's loader.
_LOADER = "libOpenCL.1.dylib"
_FRAMEWORK = "/System/Library/Frameworks/OpenCL.framework/Versions/A/OpenCL"


class MachO(Libraries):
    @property
    def clfft(self) -> Path:
        return self.tools.prefix / "lib/libclFFT.2.dylib"

    def needed(self, binary: Path) -> set[str]:
        return {PurePosixPath(link).name for link in self._links(binary)}

    def is_of_the_system(self, name: str) -> bool:
        """Those are told by their paths, and never listed as needed."""
        return False

    def carry(self, binaries: list[Path], folder: Path) -> list[Path]:
        """Gives the originals. Every binary that it has changed needs a new signature."""
        originals = self.closure(binaries, [_LOADER])
        folder.mkdir(parents=True, exist_ok=True)
        copies = [Path(shutil.copy(original, folder / name)) for name, original in originals.items()]
        for binary in [*binaries, *copies]:
            own = f"@loader_path/{os.path.relpath(folder, binary.parent)}"
            # By its path and not through @rpath, so that no other package's library of that name stands in.
            changes = ["-id", f"/Parfocal/{binary.name}"] if binary in copies else []
            for link in self._links(binary):
                name = PurePosixPath(link).name
                changes += ["-change", link, _FRAMEWORK if name == _LOADER else f"{own}/{name}"]
            for path in dict.fromkeys(self._commands(binary, "LC_RPATH", "path")):
                changes += ["-delete_rpath", path]
            if changes:
                self.tools.run("install_name_tool", *changes, binary)
            # For clFFT.
            self.tools.run("install_name_tool", "-add_rpath", own, binary)
        return list(originals.values())

    def carry_in_wheel(self, binaries: list[Path], package: Path) -> list[Path]:
        originals = self.carry(binaries, package / "libraries")
        self.tools.run("codesign", "--force", "--sign", "-", *binaries, *(package / "libraries").iterdir())
        return originals

    def oldest_system(self, binaries: list[Path]) -> str:
        """The first version of macOS that runs them all."""
        versions = (version for binary in binaries for version in self._commands(binary, "LC_BUILD_VERSION", "minos"))
        return max(versions, key=lambda version: [int(part) for part in version.split(".")])

    def _links(self, binary: Path) -> list[str]:
        """All but the system's."""
        links = self._commands(binary, "LC_(?:LOAD|LOAD_WEAK|REEXPORT)_DYLIB", "name")
        return [link for link in links if not link.startswith(("/usr/lib/", "/System/"))]

    def _commands(self, binary: Path, kind: str, field: str) -> list[str]:
        listing = self.tools.run("otool", "-l", binary, capture=True)
        return re.findall(rf"cmd {kind}\n(?:.*\n)*? *{field} (.+?)(?: \(offset \d+\))?\n", listing)
