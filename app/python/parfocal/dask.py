"""Deconvolution from disk to disk on a Dask cluster, with one worker for each device.

Every worker must see the input and the output's folder under the same names.
"""

import itertools
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import distributed
from dask.delayed import Delayed, delayed

from parfocal import _core, _jobs
from parfocal._files import info, series_numbers
from parfocal._settings import flags
from parfocal._tasks import Cut, Id, Tasks, usable_cards
from parfocal.errors import UsageError

__all__ = ["deconvolve", "local_cluster"]

# With more volumes than this for each worker, splitting them among workers only adds traffic.
_FEW_VOLUMES = 4


def local_cluster(devices: Sequence[str] | None = None, **options: Any) -> distributed.LocalCluster:
    """A cluster on this computer, with a worker for each of `devices`: without them each graphics card, or the CPU.

    Give `deconvolve` the same list as its `device`. `options` go to `distributed.LocalCluster`.
    """
    count = len(devices or usable_cards())
    defaults = {"n_workers": max(count, 1), "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    return distributed.LocalCluster(**defaults | options)


def deconvolve(
    image: _jobs.FilePath,
    output: _jobs.FilePath,
    psf: _jobs.Psfs = None,
    *,
    mask: _jobs.FilePath | None = None,
    device: str | Sequence[str] | None = None,
    scratch: _jobs.FilePath | None = None,
    overwrite: bool = False,
    resume: bool = False,
    **settings: object,
) -> Delayed:
    """Lays out the work. `compute()` does it, and returns the record, which is also saved as OUTPUT.json.

    Each volume is a task, which its worker plans as the command line would. With `chunking="blend"` and few volumes,
    each chunk is a task; that asks a worker for its plan now. The output appears only when it is complete.

    Every series of the file is restored, unless `series` picks one. The first goes to `output`, and the others get
    `_s1`, `_s2` and so on in their names. The record is then that of the first, and lists them all as its `results`.

    Args:
        image: An OME-Zarr, or any file that Parfocal reads.
        output: An OME-Zarr: its name ends in `.zarr`.
        psf: A file or an array, or a list with one for each channel. Without it, a model from the optics.
        mask: A file that is zero where a voxel is not measured.
        device: One for all workers, or a list that is dealt out by their numbers. Without it, each worker takes one
            of the graphics cards that it sees, or the CPU.
        scratch: The folder, on each worker, for volumes that do not fit its memory.
        overwrite: Allows replacing the output.
        resume: Keeps the volumes that an interrupted run of the same job has finished.
        **settings: As for `parfocal.deconvolve`.
    """
    if not _jobs.is_file(image) or not os.fspath(output).rstrip("/\\").lower().endswith(".zarr"):
        raise UsageError("On a cluster the image is a file, and the output's name ends in .ome.zarr.")
    given = flags(settings)
    if given.get("dtype", "float32") != "float32" or given.get("check", "false").lower() != "false":
        raise UsageError(
            "On a cluster, results are float32 and come without the check. Use deconvolve_files for those."
        )
    runs = [
        _one_series(Tasks.of(image, name, psf, mask, device, scratch, overwrite, resume, own))
        for name, own in _each_series(image, Path(output), given)
    ]
    result: Delayed = runs[0] if len(runs) == 1 else delayed(_joined)(runs)
    return result


def _each_series(image: _jobs.FilePath, output: Path, given: dict[str, str]) -> list[tuple[Path, dict[str, str]]]:
    """Gives the output and the settings for each series that is to be restored."""
    if given.get("series", "all") not in ("all", "auto"):
        return [(output, given)]
    facts = info(image)
    ending = output.name[-len(".ome.zarr" if output.name.lower().endswith(".ome.zarr") else ".zarr") :]
    return [
        (output, given)
        if number == facts["series_number"]
        else (
            output.with_name(f"{output.name.removesuffix(ending)}_s{number}{ending}"),
            given | {"series": str(number)},
        )
        for number in series_numbers(facts)
    ]


def _joined(records: list[dict[str, Any]]) -> dict[str, Any]:
    return records[0] | {"results": records}


def _one_series(tasks: Tasks) -> Delayed:
    part = json.loads(tasks.job().describe())
    tasks.check_output()
    cut = _cut_among_workers(tasks, part)

    # One node, so that a PSF in memory is sent to each worker once.
    shared = delayed(tasks, name=f"job-{tasks.token}", traverse=False)
    ready = delayed(Tasks.prepare)(shared)
    estimated: dict[int, Delayed] = {}
    volumes = []
    for t, c in itertools.product(range(len(part["times"])), range(len(part["channels"]))):
        if cut is None and len(part["times"]) == 1:
            # Nothing waits for its estimates, so one task reads it once and does all.
            volumes.append(delayed(Tasks.solve)(shared, (t, c), ready))
            continue
        # A time point waits only for the estimates of the one before, not for its result.
        own = estimated[c] = delayed(Tasks.estimate)(shared, (t, c), estimated.get(c), ready)
        volumes.append(_in_chunks(shared, (t, c), own, cut) if cut else delayed(Tasks.solve)(shared, (t, c), own))
    result: Delayed = delayed(Tasks.publish)(shared, volumes)
    return result


def _cut_among_workers(tasks: Tasks, part: dict[str, Any]) -> Cut | None:
    """Tells how a volume is cut, if its chunks are to go to several workers."""
    try:
        client = distributed.default_client()
    except ValueError:
        client = None
    workers = len(client.nthreads()) if client else 1
    few = len(part["times"]) * len(part["channels"]) <= _FEW_VOLUMES * max(workers, 1)
    # A deskewed result has another grid than the chunks, so one worker does the whole volume.
    if part["settings"]["chunking"] != "blend" or not few or part["deskewed"]:
        return None
    plan: dict[str, Any] = client.submit(Tasks.plan, tasks, pure=False).result() if client else tasks.plan()
    return [*part["shape"], *plan["chunk_shape"], *plan["chunk_margin"]] if plan["chunking"] == "blend" else None


def _in_chunks(shared: Delayed, volume: Id, estimated: Delayed, cut: Cut) -> Any:
    tiling = _core.Tiling(cut)
    chunks = [delayed(Tasks.solve_chunk)(shared, volume, estimated, cut, number) for number in range(tiling.count())]
    blocks = [
        delayed(Tasks.write_block)(shared, volume, cut, block, {number: chunks[number] for number in numbers})
        for block, numbers in enumerate(tiling.chunks_of_blocks())
    ]
    return delayed(Tasks.finish_chunks)(shared, volume, estimated, cut, [chunk[1] for chunk in chunks], blocks)
