"""Deconvolution of arrays in this process."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from parfocal import _core, _jobs
from parfocal._files import info, series_numbers
from parfocal._settings import flags
from parfocal._stacks import Stack, VoxelSize
from parfocal.errors import UsageError


def deconvolve(
    image: _jobs.Image,
    psf: _jobs.Psfs = None,
    *,
    mask: _jobs.Image | None = None,
    psf_voxel_size: VoxelSize | None = None,
    microscope: _jobs.FilePath | None = None,
    preset: _jobs.FilePath | None = None,
    progress: _jobs.Progress = None,
    record: dict[str, Any] | None = None,
    maps: dict[str, Any] | None = None,
    scratch: _jobs.FilePath | None = None,
    **settings: object,
) -> Any:
    """Restores an image. The result is float32, in the image's units and, unless it is skewed, its shape.

    The result is of the image's kind: a NumPy array, an xarray DataArray or a Dask array. That of a Dask array is
    computed when it is needed. It is computed at once with `progress`, `record`, `maps`, `dtype` or `same_smoothing`,
    or if the array was persisted on a cluster.

    Args:
        image: An array whose axes are the last 2 to 5 of T, C, Z, Y, X, or a DataArray that names them. Or a file,
            which gives a NumPy array of all five. With `series="all"`, a file gives a list with one for each series.
        psf: An array, a `Psf` or a file, or a list with one for each channel. Without it, a model from the optics.
        mask: Zero where a voxel is not measured.
        psf_voxel_size: Z, Y, X in µm, of a PSF that is an array. If it differs from `voxel_size`, the PSF is resampled.
        microscope: A microscope that was saved in the window. The other arguments override it.
        preset: The file of a preset or of a record, whose settings are taken. The other arguments override it.
        progress: Is called with the share that is done and the stage, from any thread. An exception cancels the run.
        record: A dict, which is filled with what the run did.
        maps: A dict, which turns the check on and is filled with its "noise" and "residual". They have the result's
            shape, and are NaN for a volume that could not be checked.
        scratch: The folder for volumes that do not fit `host_memory`.
        **settings: The flags of `parfocal deconvolve`, with underscores: `iterations=20, method="rl", memory="2G"`.
    """
    if not all(one is None or _jobs.is_file(one) for one in (preset, microscope)):
        raise UsageError("`preset` and `microscope` name files. Give a dict of settings as keywords, with **.")
    given = _jobs.input_of(image, "`image`")
    request = _jobs.Request(
        given,
        [_jobs.beside(given, one, "`psf`") for one in _jobs.psf_inputs(psf, psf_voxel_size)],
        None if mask is None else _jobs.beside(given, _jobs.input_of(mask, "`mask`"), "`mask`", same_grid=True),
        flags(settings | ({} if maps is None else {"check": True})),
        scratch,
        preset,
        microscope,
    )
    if _jobs.is_file(image) and request.settings.get("series") == "all":
        return _each_series(request, series_numbers(info(image)), progress, record, maps)
    job = request.job()
    if isinstance(request.image, Stack) and request.image.is_lazy:
        from parfocal import _lazy

        part = json.loads(job.describe())
        needs_all = part["settings"]["dtype"] != "float32" or part["settings"]["same_smoothing"]
        if (
            (progress, record, maps) == (None, None, None)
            and not needs_all
            and not _lazy.is_on_a_cluster(request.image)
        ):
            return _lazy.deconvolved(request, request.image, part)
    return _jobs.run(job, request.image, progress, record, maps)


def _each_series(
    request: _jobs.Request,
    numbers: list[int],
    progress: _jobs.Progress,
    record: dict[str, Any] | None,
    maps: dict[str, Any] | None,
) -> list[Any]:
    """The record is that of the first series, and lists them all as its `results`. Each of the maps is a list."""
    results: list[Any] = []
    records: list[dict[str, Any]] = [{} for _ in numbers]
    checks: list[dict[str, Any]] = [{} for _ in numbers]

    def overall(share: float, stage: str) -> None:
        if progress is not None:
            progress((len(results) + share) / len(numbers), stage)

    first = None
    for number, own_record, own_maps in zip(numbers, records, checks, strict=True):
        job = replace(request, settings=request.settings | {"series": str(number)}).job()
        first = first or job
        job.share_smoothing(first)
        results.append(_jobs.run(job, request.image, overall, own_record, None if maps is None else own_maps))
    if record is not None:
        record.update(records[0], results=records)
    if maps is not None:
        maps.update({name: [own[name] for own in checks] for name in checks[0]})
    return results


def _runs(record: Mapping[str, Any] | str) -> list[Any]:
    """A DataArray has its record as text, and a batch has one for each image."""
    parsed = json.loads(record) if isinstance(record, str) else record
    return list(parsed.get("results", [parsed]))


def verdict(record: Mapping[str, Any] | str) -> str:
    """Says in one sentence how well a result explains its data.

    Of several volumes, it is about the one that fits least. It is empty if no volume has a verdict.
    """
    found = [volume.get("verdict") for run in _runs(record) for volume in run.get("volumes", [])]
    return str(max(filter(None, found), key=lambda one: one["unexplained"], default={"text": ""})["text"])


def methods_text(record: Mapping[str, Any] | str) -> str:
    """A paragraph about the run for a paper's methods, with its references. Of a batch, it is about the first."""
    return _core.methods_text(json.dumps(_runs(record)[0]))


def devices() -> list[dict[str, Any]]:
    """Those of `parfocal devices --json`, the best first."""
    with _jobs.machine() as machine:
        return list(json.loads(machine.devices()))
