"""Dask arrays: of files, as the engine's input, and of results that are computed when they are needed."""

import functools
import json
import sys
import threading
import uuid
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import dask.array
import numpy as np
from dask.delayed import delayed
from dask.utils import SerializableLock
from numpy.typing import NDArray

from parfocal import _core, _jobs
from parfocal._files import open_source
from parfocal._settings import warn
from parfocal._stacks import Stack, readable_type
from parfocal.errors import FileError

_CHUNK_BYTES = 16 << 20
# A file may have thousands of series, which must not all be open at once.
_MOST_OPEN_SERIES = 4

Held = tuple[tuple[int, int], Sequence[int], NDArray[Any]]  # A volume's T and C, a corner in it, and the voxels there.


class LazyFile:
    """Gives a Dask array for any series of one file."""

    def __init__(self, path: _jobs.FilePath, axes: str | None = None) -> None:
        self._path, self._axes = Path(path).absolute(), axes
        self.source = functools.lru_cache(_MOST_OPEN_SERIES)(self._open)

    def __reduce__(self) -> tuple[Any, ...]:
        return LazyFile, (self._path, self._axes)

    def _open(self, series: int | None) -> tuple[_core.Source, dict[str, Any]]:
        return open_source(self._path, series, self._axes)

    def array(self, series: int | None) -> tuple[Any, dict[str, Any]]:
        """Gives T, C, Z, Y, X, and what `parfocal.info` says of them."""
        source, facts = self.source(series)
        values = _Series(self, series, facts)
        # A chunk is a whole number of the pieces that the file decodes at once, and grows along X first.
        chunk = list(source.block())
        for axis in (2, 1, 0):
            most = _CHUNK_BYTES // (values.dtype.itemsize * int(np.prod(chunk)))
            chunk[axis] = min(chunk[axis] * max(most, 1), values.shape[2 + axis])
        meta = np.empty((0,) * 5, values.dtype)
        return dask.array.from_array(values, (1, 1, *chunk), name=False, fancy=False, meta=meta), facts


class _Series:
    """Is indexed with numbers and slices as an array is, and reads only what is asked for."""

    ndim = 5

    def __init__(self, file: LazyFile, series: int | None, facts: dict[str, Any]) -> None:
        self._file, self._series, self._sizes = file, series, facts["sizes"]
        self.shape = tuple(facts["sizes"][axis] for axis in "TCZYX")
        self.dtype = np.dtype(facts["dtype"])

    def __getitem__(self, key: tuple[Any, ...]) -> NDArray[Any]:
        source, facts = self._file.source(self._series)
        if (facts["sizes"], facts["dtype"]) != (self._sizes, self.dtype.name):
            raise FileError(f"{facts['file']} has changed since it was opened. Open it again.")
        key = (*key, *[slice(None)] * (5 - len(key)))
        wanted = [np.atleast_1d(np.arange(size)[part]) for size, part in zip(self.shape, key, strict=True)]
        values = np.empty([len(indices) for indices in wanted], self.dtype)
        if values.size:
            corner = [int(indices.min()) for indices in wanted[2:]]
            box = np.empty([np.ptp(indices) + 1 for indices in wanted[2:]], self.dtype)
            steps = tuple(slice(None, None, getattr(part, "step", None)) for part in key[2:])
            for t, c in np.ndindex(values.shape[:2]):
                source.read_box(int(wanted[0][t]), int(wanted[1][c]), corner, box)
                values[t, c] = box[steps]
        return values[tuple(slice(None) if isinstance(part, slice) else 0 for part in key)]


class BoxReader:
    """Computes the boxes that the engine asks for. It keeps the last chunks, since the next box often lies in them.

    A task is `given` its own volume. The engine may also look at others, as for the kind of microscope.
    """

    def __init__(self, stack: Stack, given: Held | None = None) -> None:
        self._values, self._given = stack.values, given
        self._last: Held | None = None
        self._dtype = readable_type(stack.values.dtype, stack.name)
        self._lock = threading.Lock()

    def __call__(self, t: int, c: int, origin: Sequence[int], shape: Sequence[int]) -> NDArray[Any]:
        first, end = np.array(origin), np.add(origin, shape)
        with self._lock:
            for volume, corner, values in filter(None, (self._given, self._last)):
                if volume == (t, c) and np.all(first >= corner) and np.all(end <= np.add(corner, values.shape)):
                    break
            else:
                volume, corner, values = self._last = self._chunks_around((t, c), first, end)
        return np.ascontiguousarray(values[tuple(map(slice, first - corner, end - corner))], self._dtype)

    def _chunks_around(self, volume: tuple[int, int], first: NDArray[Any], end: NDArray[Any]) -> Held:
        edges = [np.cumsum((0, *sizes)) for sizes in self._values.chunks[2:]]
        lower = [edge[edge <= at][-1] for edge, at in zip(edges, first, strict=True)]
        upper = [edge[edge >= at][0] for edge, at in zip(edges, end, strict=True)]
        # A task that waited for its own scheduler could wait for the very thread that it takes up.
        scheduler = None if self._given is None else "synchronous"
        return (
            volume,
            lower,
            np.asarray(self._values[(*volume, *map(slice, lower, upper))].compute(scheduler=scheduler)),
        )


def is_on_a_cluster(stack: Stack) -> bool:
    """Tells whether the array was persisted there. Only its client can then read it, and no task."""
    return "distributed" in sys.modules and bool(sys.modules["distributed"].futures_of(stack.values))


class _Volumes:
    """Restores single volumes of a request. Each takes all the memory that it may, so a process does one at a time."""

    def __init__(self, request: _jobs.Request, image: Stack, part: dict[str, Any]) -> None:
        self._image, self._part = replace(image, relabel=None), part
        files = {key: _jobs.lasting(getattr(request, key)) for key in ("mask", "scratch", "preset", "microscope")}
        self._request = replace(request, image=self._image, psfs=[_jobs.lasting(psf) for psf in request.psfs], **files)
        self._lock = SerializableLock("parfocal")

    def _job(self, t: int, c: int, values: NDArray[Any]) -> _core.Job:
        held = (self._part["times"][t], self._part["channels"][c]), self._part["origin"], np.asarray(values)
        return self._request.job(BoxReader(self._image, held)).for_volume(t, c)

    def estimate(self, t: int, c: int, values: NDArray[Any], previous: str | None) -> str:
        with self._lock, _jobs.machine() as machine:
            record = machine.estimate(machine.plan(self._job(t, c, values), None), previous)
        warn(json.loads(record)["warnings"])
        return record

    def solve(self, t: int, c: int, values: NDArray[Any], estimated: str | None) -> NDArray[Any]:
        with self._lock, _jobs.machine() as machine:
            plan = machine.plan(self._job(t, c, values), None)
            result = _jobs.empty(json.loads(plan.describe())["result"])
            record = machine.solve(plan, result, estimated) if estimated else machine.run(plan, result, [], None)
        warn(json.loads(record)["warnings"])
        return result


def deconvolved(request: _jobs.Request, image: Stack, part: dict[str, Any]) -> Any:
    """Has a task for each volume. As in any other run, a time point starts from the estimates of the one before."""
    volumes = delayed(_Volumes(request, image, part), name=f"job-{uuid.uuid4().hex}", traverse=False)
    box = [slice(first, first + count) for first, count in zip(part["origin"], part["shape"], strict=True)]
    shape = (1, 1, *(part["result"]["sizes"][axis] for axis in "ZYX"))
    channels = []
    for c, channel in enumerate(part["channels"]):
        tasks, estimated = [], None
        for t, time in enumerate(part["times"]):
            values = delayed(image.values[(time, channel, *box)])
            if len(part["times"]) > 1:
                estimated = delayed(_Volumes.estimate)(volumes, t, c, values, estimated)
            tasks.append(delayed(_Volumes.solve)(volumes, t, c, values, estimated))
        channels.append(dask.array.concatenate([dask.array.from_delayed(task, shape, np.float32) for task in tasks]))
    # The automatic values are not known yet, but a file of the result must still say that it is one.
    record = {"format": part["format"], "version": _core.version, "settings": part["settings"], "volumes": []}
    return image.like(dask.array.concatenate(channels, axis=1), part | {"record": record})
