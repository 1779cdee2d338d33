"""What the workers of a cluster do. Any task may run twice, since a worker may die with its result."""

import hashlib
import itertools
import json
import math
import shutil
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import distributed
import numpy as np
from numpy.typing import NDArray

from parfocal import _core, _jobs
from parfocal._api import devices
from parfocal.errors import FileError

Record = dict[str, Any]
Box = Sequence[Sequence[int]]  # Its first voxel, and the one past its last.
Cut = tuple[list[int], list[int], list[int]]  # The shapes of the image, of a chunk and of its margin.


def usable_cards() -> list[str]:
    return [one["id"] for one in devices() if one["kind"] == "gpu" and one["usable"]]


def overlap(one: Box, other: Box) -> Box | None:
    start, stop = np.maximum(one[0], other[0]), np.minimum(one[1], other[1])
    return (start.tolist(), stop.tolist()) if (start < stop).all() else None


def _slices(box: Box, origin: Sequence[int]) -> tuple[slice, ...]:
    return tuple(slice(start - first, stop - first) for start, stop, first in zip(*box, origin, strict=True))


def blocks_of(shape: list[int], size: list[int]) -> Iterator[Box]:
    """Boxes of whole Zarr chunks, of about `size`, that cover `shape`."""
    steps = [max(length // unit, 1) * unit for length, unit in zip(size, _core.zarr_chunk(shape), strict=True)]
    for start in itertools.product(*(range(0, end, step) for end, step in zip(shape, steps, strict=True))):
        yield list(start), np.minimum(np.add(start, steps), shape).tolist()


@dataclass
class Chunk:
    """The part of a solved chunk that has a share in the result."""

    share: Box
    values: NDArray[np.float32]
    weights: list[NDArray[np.float32]]
    record: Record

    def __sizeof__(self) -> int:
        return self.values.nbytes


def _merge_devices(records: Sequence[Record]) -> list[Record]:
    merged: dict[tuple[str, str], Record] = {}
    for device in itertools.chain.from_iterable(record["devices"] for record in records):
        known = merged.setdefault((device["worker"], device["id"]), device | {"tasks": 0})
        known.update(tasks=known["tasks"] + device["tasks"], peak_bytes=max(known["peak_bytes"], device["peak_bytes"]))
    return list(merged.values())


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
    token: str  # Of this run.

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
        """With names that do not depend on a worker's current folder."""
        psfs = [Path(one).absolute() if _jobs.is_file(one) else np.asarray(one) for one in _jobs.listed(psf)]
        names = [device] if isinstance(device, str) else list(device or [])
        image, output, mask = Path(image).absolute(), Path(output).absolute(), Path(mask).absolute() if mask else None
        return Tasks(image, output, psfs, mask, names, scratch, overwrite, resume, settings, uuid.uuid4().hex)

    @property
    def _folder(self) -> Path:
        """Each run has its own, so that a task left over from another cannot write into it."""
        return self.output.with_name(f".{self.output.name}.cluster") / self.token

    def job(self, **changes: str) -> _core.Job:
        return _jobs.job(self.image, self.psfs, self.mask, self.settings | changes, self.scratch)

    def check_output(self) -> None:
        if not self.output.parent.is_dir():
            raise FileError(f"{self.output} cannot be written: its folder does not exist. Create the folder.")
        if self.output.exists() and not self.overwrite and not self.resume:
            raise FileError(f"{self.output} already exists. Choose another name, or give overwrite=True.")

    def _here(self) -> tuple[str, dict[str, str]]:
        """This worker's name, and its settings."""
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

    def _volume_job(self, t: int, c: int, first: Record | None, **changes: str) -> _core.Job:
        part = json.loads(self.job().describe())
        picks = {"times": str(part["times"][t] + 1), "channels": str(part["channels"][c] + 1)}
        job = self.job(**self._here()[1], **picks, **changes)
        if first:
            job.follow(json.dumps(first["volumes"][0]))
        return job

    def _signed(self, text: str) -> Record:
        record: Record = json.loads(text)
        name, _ = self._here()
        for device in record["devices"]:
            device["worker"] = name
        return record

    def _result(self) -> _core.SharedResult:
        if not _core.partial_in(self._folder, self.output).exists():
            raise FileError(f"Another run has taken over {self.output}, or its work folder was removed. Run again.")
        return _core.SharedResult(self.output, self.job(**self._here()[1]), self._folder, self.overwrite)

    def _load(self, name: str) -> Record | None:
        path = self._folder / f"{name}.json"
        return json.loads(path.read_text("utf-8")) if path.exists() else None

    def _save(self, name: str, record: Record) -> Record:
        partial = self._folder / uuid.uuid4().hex
        partial.write_text(json.dumps(record), "utf-8")
        partial.replace(self._folder / f"{name}.json")
        return record

    def _stored_record(self) -> Record:
        path = Path(f"{self.output}.json")
        return json.loads(path.read_text("utf-8")) if path.exists() and self.output.exists() else {}

    def _published(self) -> Record | None:
        """The record, if this run has nothing left to do."""
        if _core.partial_in(self._folder, self.output).exists():
            return None
        record = self._stored_record()
        return record if record.get("run") == self.token or self._load("complete") else None

    def _finished(self, t: int, c: int) -> Record | None:
        return self._load(f"volume-{t}-{c}") or self._published()

    def plan(self) -> Record:
        with _jobs.machine() as machine:
            return dict(json.loads(machine.plan(self.job(**self._here()[1]))))

    def _identity(self) -> Record:
        part = json.loads(self.job().describe())
        inputs = [
            _core.file_stamp(one) if isinstance(one, Path) else hashlib.sha256(one.tobytes()).hexdigest()
            for one in (self.image, *self.psfs, self.mask, *map(Path, part["step_files"]))
            if one is not None
        ]
        declared = json.loads(_core.declarations())["settings"]
        settings = {key: value for key, value in part["settings"].items() if not declared[key]["of_machine"]}
        return {"format": 1, "inputs": inputs, "settings": settings}

    def prepare(self) -> None:
        """Makes the work folder, or takes over that of an interrupted run."""
        if self._load("job") or self._published():
            return
        identity = self._identity()
        earlier = [one for one in self._folder.parent.glob("*") if _core.partial_in(one, self.output).exists()]
        kept = next((one for one in earlier if any(one.glob("volume-*"))), None)
        if kept and self.resume:
            begun = json.loads((kept / "job.json").read_text("utf-8"))["identity"]
            if begun["format"] > identity["format"]:
                raise FileError(f"{self.output} was begun by a newer Parfocal. Update Parfocal to resume it.")
            if begun["inputs"] != identity["inputs"] or not begun["settings"].items() <= identity["settings"].items():
                raise FileError(
                    f"{self.output} cannot be resumed: its inputs or settings have changed. Give overwrite=True alone."
                )
            kept.rename(self._folder)
            return
        if kept and not self.overwrite:
            raise FileError(f"Another run has done a part of {self.output}. Give resume=True, or overwrite=True.")
        complete = self.resume and self._stored_record().get("identity") == identity
        shutil.rmtree(self._folder.parent, ignore_errors=True)
        self._folder.mkdir(parents=True)
        if complete:
            self._save("complete", identity)
            return
        _core.SharedResult(self.output, self.job(), self._folder, self.overwrite)
        self._save("job", {"began": time.time(), "identity": identity})

    def survey(self, t: int, c: int, first: Record | None, _ready: None) -> Record:
        """The automatic settings of a volume."""
        if known := self._load(f"survey-{t}-{c}") or self._published():
            return known
        with _jobs.machine() as machine:
            return self._save(f"survey-{t}-{c}", self._signed(_core.survey(machine, self._volume_job(t, c, first))))

    def solve_volume(self, t: int, c: int, first: Record | None, _ready: None) -> Record:
        return self._finished(t, c) or self._save(f"volume-{t}-{c}", self._solve(self._volume_job(t, c, first), t, c))

    def solve_surveyed(self, t: int, c: int, survey: Record) -> Record:
        if known := self._finished(t, c):
            return known
        job = self._volume_job(t, c, None)
        job.adopt(json.dumps(survey["findings"]))
        record = self._solve(job, t, c)
        record["volumes"][0] = survey["volumes"][0] | {"overlap_mismatch": record["volumes"][0]["overlap_mismatch"]}
        return self._save(f"volume-{t}-{c}", record | {"warnings": survey["warnings"] + record["warnings"]})

    def _solve(self, job: _core.Job, t: int, c: int) -> Record:
        with _jobs.machine() as machine:
            return self._signed(self._result().solve(machine, job, t, c))

    def solve_chunk(self, t: int, c: int, survey: Record, cut: Cut, number: int) -> Chunk | None:
        if self._finished(t, c):
            return None
        tiling = _core.Tiling(*cut)
        box, share = tiling.box(number), tiling.share(number)
        origin = survey["findings"]["origin"]
        crop = ",".join(f"{start + first}:{stop + first}" for start, stop, first in zip(*box, origin, strict=True))
        # A worker with a smaller card splits the chunk again, exactly.
        job = self._volume_job(t, c, None, crop=crop, chunking="exact")
        job.adopt(json.dumps(survey["findings"]))
        values = np.empty((1, 1, *cut[1]), np.float32)
        with _jobs.machine() as machine:
            record = self._signed(machine.run(job, values, None))
        weights = [np.array(tiling.weights(number, axis), np.float32) for axis in range(3)]
        return Chunk(share, values[0, 0][_slices(share, box[0])].copy(), weights, record)

    def write_block(self, t: int, c: int, block: Box, chunks: list[Chunk]) -> Record:
        """Cross-fades the chunks that reach into it. Gives the sums for their mismatch, and their records."""
        if self._finished(t, c):
            return {}
        sums = np.zeros(np.subtract(block[1], block[0]), np.float32)
        earlier = np.zeros_like(sums)
        difference = norm = 0.0
        for chunk in chunks:
            both = overlap(block, chunk.share) or block
            own, here = _slices(both, chunk.share[0]), _slices(both, block[0])
            z, y, x = (weights[part] for weights, part in zip(chunk.weights, own, strict=True))
            weight, values = z[:, None, None] * y[:, None] * x, chunk.values[own]
            shared = earlier[here] > 1e-3
            theirs, mine = earlier[here][shared].astype(float), values[shared].astype(float)
            difference += float(np.sum(theirs * weight[shared] * (mine - sums[here][shared] / theirs) ** 2))
            norm += float(np.sum(theirs * weight[shared] * mine**2))
            sums[here] += weight * values
            earlier[here] += weight
        self._result().write_block(t, c, block[0], sums)
        return {"difference": difference, "norm": norm, "records": {str(chunk.share): chunk.record for chunk in chunks}}

    def finish_chunks(self, t: int, c: int, survey: Record, cut: Cut, blocks: list[Record]) -> Record:
        if known := self._finished(t, c):
            return known
        self._result().finish_volume(t, c)
        records = list({share: one for block in blocks for share, one in block["records"].items()}.values())
        difference, norm = (sum(block[key] for block in blocks) for key in ("difference", "norm"))
        volume = survey["volumes"][0] | {"overlap_mismatch": math.sqrt(difference / norm) if norm else 0.0}
        chunks = {"chunks": len(records), "chunking": "blend", "chunk_shape": cut[1], "chunk_margin": cut[2]}
        warnings = survey["warnings"] + [one for record in records for one in record["warnings"]]
        record = survey | chunks | {"volumes": [volume], "devices": _merge_devices(records), "warnings": warnings}
        return self._save(f"volume-{t}-{c}", record)

    def publish(self, records: list[Record]) -> Record:
        record = self._published()
        if not record:
            record = self._merged(records)
            self._result().publish(json.dumps(record, indent=2) + "\n")
        shutil.rmtree(self._folder.parent, ignore_errors=True)
        return record

    def _merged(self, records: list[Record]) -> Record:
        begun = self._load("job") or {"began": time.time(), "identity": None}
        part = json.loads(self.job().describe())
        channels = len(part["channels"])
        used = _merge_devices(records)
        warnings = {
            (one["code"], one.get("channel")): one for record in reversed(records) for one in record["warnings"]
        }
        return {key: value for key, value in records[0].items() if key != "findings"} | {
            "run": self.token,
            "output": str(self.output),
            "settings": part["settings"],
            "devices": used,
            "peak_device_bytes": max(device["peak_bytes"] for device in used),
            "seconds": time.time() - begun["began"],
            "identity": begun["identity"],
            "psfs": [one["psfs"][0] for one in records[:channels]],
            "volumes": [one["volumes"][0] | {"t": i // channels, "c": i % channels} for i, one in enumerate(records)],
            "warnings": list(warnings.values()),
        }
