"""Deconvolution from disk to disk on a Dask cluster, with one worker for each device.

Every worker must see the input and the output's folder under the same names.
"""

import json
import os
from collections.abc import Sequence
from typing import Any

import distributed
from dask.delayed import Delayed, delayed

from parfocal import _core, _jobs
from parfocal._tasks import Tasks, blocks_of, overlap, usable_cards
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
    tasks = Tasks.of(image, output, psf, mask, device, scratch, overwrite, resume, _jobs.flags(settings))
    part = json.loads(tasks.job().describe())
    tasks.check_output()
    plan = _plan_to_split(tasks, part)

    # One node, so that a PSF in memory is sent to each worker once.
    shared = delayed(tasks, name=f"job-{tasks.token}", traverse=False)
    ready = delayed(Tasks.prepare)(shared)
    firsts: dict[int, Delayed] = {}
    volumes = []
    for t in range(len(part["times"])):
        for c in range(len(part["channels"])):
            if plan is None and t == 0 and len(part["times"]) == 1:
                volumes.append(delayed(Tasks.solve_volume)(shared, t, c, None, ready))
            elif plan is None and t == 0:
                # Later time points wait only for its levels and its count, not for its result.
                firsts[c] = delayed(Tasks.survey)(shared, t, c, None, ready)
                volumes.append(delayed(Tasks.solve_surveyed)(shared, t, c, firsts[c]))
            elif plan is None:
                volumes.append(delayed(Tasks.solve_volume)(shared, t, c, firsts[c], ready))
            else:
                survey = delayed(Tasks.survey)(shared, t, c, firsts.get(c), ready)
                firsts.setdefault(c, survey)
                volumes.append(_in_chunks(shared, t, c, survey, part["shape"], plan))
    result: Delayed = delayed(Tasks.publish)(shared, volumes)
    return result


def _plan_to_split(tasks: Tasks, part: dict[str, Any]) -> dict[str, Any] | None:
    """The plan of a volume, if its chunks are to go to several workers."""
    try:
        client = distributed.default_client()
    except ValueError:
        client = None
    workers = len(client.nthreads()) if client else 1
    if part["settings"]["chunking"] != "blend" or len(part["times"]) * len(part["channels"]) > _FEW_VOLUMES * max(
        workers, 1
    ):
        return None
    plan: dict[str, Any] = client.submit(Tasks.plan, tasks, pure=False).result() if client else tasks.plan()
    return plan if plan["chunking"] == "blend" else None


def _in_chunks(shared: Delayed, t: int, c: int, survey: Delayed, shape: list[int], plan: dict[str, Any]) -> Any:
    cut = (shape, plan["chunk_shape"], plan["chunk_margin"])
    tiling = _core.Tiling(*cut)
    numbers = range(tiling.count())
    chunks = [delayed(Tasks.solve_chunk)(shared, t, c, survey, cut, number) for number in numbers]
    shares = [tiling.share(number) for number in numbers]
    blocks = [
        delayed(Tasks.write_block)(shared, t, c, block, [chunks[n] for n in numbers if overlap(block, shares[n])])
        for block in blocks_of(shape, plan["chunk_shape"])
    ]
    return delayed(Tasks.finish_chunks)(shared, t, c, survey, cut, blocks)
