"""What the three formats of binaries share: finding the libraries that must travel with ours."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from parfocal_packaging.toolchain import Toolchain


@dataclass(frozen=True)
class Libraries(ABC):
    tools: Toolchain

    @property
    @abstractmethod
    def clfft(self) -> Path:
        """It is opened at run time, by this name, so no binary tells of it."""

    @abstractmethod
    def needed(self, binary: Path) -> set[str]:
        """The file names of those that it links."""

    @abstractmethod
    def carry_in_wheel(self, binaries: list[Path], package: Path) -> list[Path]:
        """Copies what they need into the Python package, clashing with no other's, and gives the originals."""

    def closure(self, binaries: Iterable[Path], left_out: Iterable[str]) -> dict[str, Path]:
        """By the name that they are asked for: the environment's libraries that these need, directly or not."""
        there = {self.key(file.name): file for file in self.clfft.parent.iterdir()}
        for name in left_out:
            there.pop(name, None)
        found = {self.key(self.clfft.name): self.clfft}
        waiting = [*binaries, self.clfft]
        while waiting:
            for name in (self.needed(waiting.pop()) & there.keys()) - found.keys():
                found[name] = there[name]
                waiting.append(there[name])
        return found

    def key(self, name: str) -> str:
        """As the system's loader compares it."""
        return name
