"""Libraries on Windows, where those beside a program are found first."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pefile

from parfocal_packaging.libraries import Libraries

# These are part of Windows 10, or come with the graphics driver.
_OF_THE_SYSTEM = ("opencl.dll", "opengl32.dll", "ucrtbase.dll")
# Installers put these among Windows' own, so the computer that builds has them and a user's may not.
_REDISTRIBUTED = ("concrt1", "msvcp1", "vcomp1", "vcruntime1")


def _imports(binary: Path) -> Iterable[tuple[int, str]]:
    """The name of each library, with its place in the file."""
    image: Any = pefile.PE(data=binary.read_bytes(), fast_load=True)
    for table, field in (("IMPORT", "Name"), ("DELAY_IMPORT", "szName")):
        image.parse_data_directories(
            [pefile.DIRECTORY_ENTRY[f"IMAGE_DIRECTORY_ENTRY_{table}"]], import_dllnames_only=True
        )
        for entry in getattr(image, f"DIRECTORY_ENTRY_{table}", []):
            yield image.get_offset_from_rva(getattr(entry.struct, field)), entry.dll.decode().lower()


class Pe(Libraries):
    @property
    def clfft(self) -> Path:
        return self.tools.prefix / "Library/bin/clFFT.dll"

    def key(self, name: str) -> str:
        return name.lower()

    def needed(self, binary: Path) -> set[str]:
        return {name for _, name in _imports(binary) if not name.startswith(("api-ms-", "ext-ms-"))}

    def is_of_the_system(self, name: str) -> bool:
        """A wheel's system includes its Python."""
        in_windows = Path(os.environ["SYSTEMROOT"], "System32", name).exists()
        return name.startswith("python3") or (in_windows and not name.startswith(_REDISTRIBUTED))

    def carry(self, binaries: list[Path], folder: Path) -> list[Path]:
        """Gives the originals."""
        originals = list(self.closure(binaries, _OF_THE_SYSTEM).values())
        for original in originals:
            shutil.copyfile(original, folder / original.name)
        return originals

    def carry_in_wheel(self, binaries: list[Path], package: Path) -> list[Path]:
        originals = self.carry(binaries, package)
        # A process holds one library of each name, and h5py has its own hdf5.dll and zlib.dll. A new name of the same
        # length fits where the old one stands. Python's own runtime must stay the only one.
        shared = ("clfft", "vcruntime", "python")
        names = {name: f"_{name[1:]}" for file in originals if not (name := file.name.lower()).startswith(shared)}
        if len(set(names.values())) != len(names):
            raise RuntimeError(f"Two of these libraries would get one name: {', '.join(names)}")
        for binary in [*binaries, *(package / original.name for original in originals)]:
            content = bytearray(binary.read_bytes())
            for place, name in _imports(binary):
                if name in names:
                    content[place] = ord("_")
            binary.write_bytes(content)
            binary.rename(binary.with_name(names.get(binary.name.lower(), binary.name)))
        return originals
