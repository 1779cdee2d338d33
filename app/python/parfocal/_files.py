"""Images on the disk."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from parfocal import _coordinates, _core, _jobs
from parfocal._settings import flags, warn
from parfocal._stacks import Stack, VoxelSize
from parfocal.errors import UsageError


def open_source(path: _jobs.FilePath, series: int | None, axes: str | None) -> tuple[_core.Source, dict[str, Any]]:
    if str(series) == "all":
        raise UsageError("An array holds one series. Give its number; info(path)['series'] says how many there are.")
    source = _core.file_source(path, flags({"series": series, "axes": axes}))
    return source, json.loads(source.describe())


def info(path: _jobs.FilePath, *, series: int | None = None, axes: str | None = None) -> dict[str, Any]:
    """What `parfocal info --json` gives: sizes, voxel size, channels, optics and warnings. Reads only headers."""
    return open_source(path, series, axes)[1]


def series_numbers(facts: dict[str, Any]) -> list[int]:
    """Lists the series that belong to a file. In a set of files, the others have the rest."""
    return list(facts["own_series"] or range(facts["series"]))


def read(path: _jobs.FilePath, *, series: int | None = None, axes: str | None = None) -> NDArray[Any]:
    """An image of any format that Parfocal opens, as T, C, Z, Y, X in the file's own type.

    Args:
        path: A file, a Zarr store or a folder of planes.
        series: Which of the file's images, from 0.
        axes: What its axes really are, as `--axes` takes it: "ZCT" swaps Z and T.
    """
    source, facts = open_source(path, series, axes)
    warn(facts["warnings"])
    image = _jobs.empty(facts)
    source.read(image)
    return image


def open_image(path: _jobs.FilePath, *, series: int | None = None, axes: str | None = None) -> Any:
    """An xarray DataArray with the dimensions t, c, z, y and x, whose voxels are read when they are needed.

    Its coordinates hold the voxel size, and each channel's name and optics. The arguments are those of `read`.
    It needs `parfocal[xarray]`.
    """
    from parfocal._lazy import LazyFile

    values, facts = LazyFile(path, axes).array(series)
    warn(facts["warnings"])
    return _coordinates.labelled(values, facts)


def write(
    path: _jobs.FilePath,
    image: _jobs.Image,
    *,
    voxel_size: VoxelSize | None = None,
    channel_names: Sequence[str] = (),
    overwrite: bool = False,
) -> None:
    """Saves an image. Its type is kept if the format has it; if a value changes, there is a warning.

    Args:
        path: Its ending names the format: .tif, .ome.tif, .ome.zarr or .png.
        image: An array or a `Psf`, or a file to convert. A Dask array is computed piece by piece.
        voxel_size: Z, Y, X in µm, with None for a length that stays as the image has it.
        channel_names: One for each channel of an array.
        overwrite: Whether an existing file may be replaced.
    """
    given = _jobs.input_of(image, "`image`")
    if names := [channel_names] if isinstance(channel_names, str) else list(channel_names):
        if not isinstance(given, Stack):
            raise UsageError("`channel_names` is for arrays. To rename a file's channels, give open_image(file).")
        stated = dict(enumerate(given.facts.get("channels", [])))
        channels = [stated.get(c, {}) | {"name": name} for c, name in enumerate(names)]
        given = replace(given, facts={**given.facts, "channels": channels})
    source = _jobs.source(given)
    warn(json.loads(source.describe())["warnings"])
    warn(json.loads(_core.write_image(path, source, flags({"voxel_size": voxel_size}), overwrite)))
