"""What the workers of a cluster do. Each task finds its worker's device, and hands the rest to the engine."""

import hashlib
import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import distributed
import numpy as np
from numpy.typing import NDArray

from parfocal import _core, _jobs
from parfocal._api import devices
from parfocal.errors import FileError

Id = tuple[int, int]  # A volume's time point and channel.
Cut = list[int]  # The shapes of the image, of a chunk and of its margin, one after the other.
Chunk = tuple[NDArray[np.float32], str]  # Its voxels and its record. Records pass between tasks as JSON text.


def usable_cards() -> list[str]:
    return [one["id"] for one in devices() if one["kind"] == "gpu" and one["usable"]]


@dataclass(frozen=True)
class Tasks:
    image: Path
    output: Path
    psfs: list[Any]
    mask: Path | None
    devices: list[str]
    scratch: _jobs.FilePath | None
    overwrite: bool
    resume: bool
    settings: dict[str, str]
    token: str  # It differs from one run to the next.

    @staticmethod
    def of(
        image: _jobs.FilePath,
        output: _jobs.FilePath,
        psf: _jobs.Psfs,
        mask: _jobs.FilePath | None,
        device: str | Sequence[str] | None,
        scratch: _jobs.FilePath | None,
        overwrite: bool,
        resume: bool,
        settings: dict[str, str],
    ) -> "Tasks":
        """Takes names that do not depend on a worker's current folder."""
        psfs = [_jobs.lasting(one) for one in _jobs.psf_inputs(psf)]
        names = [device] if isinstance(device, str) else list(device or [])
        image, output, mask = Path(image).absolute(), Path(output).absolute(), Path(mask).absolute() if mask else None
        return Tasks(image, output, psfs, mask, names, scratch, overwrite, resume, settings, uuid.uuid4().hex)

    def job(self, **changes: str) -> _core.Job:
        return _jobs.Request(self.image, self.psfs, self.mask, self.settings | changes, self.scratch).job()

    def check_output(self) -> None:
        if not self.output.parent.is_dir():
            raise FileError(f"{self.output} cannot be written: its folder does not exist. Create the folder.")
        if self.output.exists() and not self.overwrite and not self.resume:
            raise FileError(f"{self.output} already exists. Choose another name, or give overwrite=True.")

    def _here(self) -> tuple[str, dict[str, str]]:
        """Gives this worker's name, and the settings for its device and its memory."""
        try:
            worker = distributed.get_worker()
            name, limit = str(worker.name), worker.memory_manager.memory_limit
        except ValueError:
            name, limit = "0", None
        choices = self.devices or usable_cards()
        number = name.rsplit("-", 1)[-1]
        own = {"device": choices[int(number) % len(choices) if number.isdigit() else 0]} if choices else {}
        if limit and "host-memory" not in self.settings:
            own["host-memory"] = str(int(0.6 * limit))  # Dask pauses a worker at 0.8.
        return name, own

    def _run(self) -> _core.ClusterRun:
        name, own = self._here()
        return _core.ClusterRun(self.job(**own), self.output, self.token, self.overwrite, name)

    def plan(self) -> dict[str, Any]:
        with _jobs.machine() as machine:
            return dict(json.loads(machine.plan(self.job(**self._here()[1]), None).describe()))

    def prepare(self) -> None:
        step_files = map(Path, json.loads(self.job().describe())["step_files"])
        stamps = [
            _core.file_stamp(one) if isinstance(one, Path) else hashlib.sha256(one.values.tobytes()).hexdigest()
            for one in (self.image, *self.psfs, self.mask, *step_files)
            if one is not None
        ]
        self._run().prepare(stamps, self.resume)

    def estimate(self, volume: Id, previous: str | None, _ready: None) -> str:
        with _jobs.machine() as machine:
            return self._run().estimate(volume, previous or "null", machine)

    def solve(self, volume: Id, estimated: str | None) -> str:
        with _jobs.machine() as machine:
            return self._run().solve(volume, estimated or "null", machine)

    def solve_chunk(self, volume: Id, estimated: str, cut: Cut, number: int) -> Chunk:
        values = np.zeros(cut[3:6], np.float32)
        with _jobs.machine() as machine:
            return values, self._run().solve_chunk(volume, estimated, _core.Tiling(cut), number, values, machine)

    def write_block(self, volume: Id, cut: Cut, block: int, chunks: dict[int, Chunk]) -> str:
        return self._run().write_block(volume, _core.Tiling(cut), block, {n: one[0] for n, one in chunks.items()})

    def finish_chunks(self, volume: Id, estimated: str, cut: Cut, chunks: list[str], blocks: list[str]) -> str:
        lists = (f"[{','.join(texts)}]" for texts in (chunks, blocks))
        return self._run().finish_chunks(volume, estimated, _core.Tiling(cut), *lists)

    def publish(self, volumes: list[str]) -> dict[str, Any]:
        return dict(json.loads(self._run().publish(f"[{','.join(volumes)}]")))
