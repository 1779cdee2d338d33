"""Images on the disk."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parfocal import _core, _jobs


def _open(path: _jobs.FilePath, series: int | None, axes: str | None) -> tuple[_core.Source, dict[str, Any]]:
    source = _core.file_source(path, _jobs.flags({"series": series, "axes": axes}))
    return source, json.loads(source.describe())


def info(path: _jobs.FilePath, *, series: int | None = None, axes: str | None = None) -> dict[str, Any]:
    """What `parfocal info --json` gives: sizes, voxel size, channels, optics and warnings. Reads only headers."""
    return _open(path, series, axes)[1]


def read(path: _jobs.FilePath, *, series: int | None = None, axes: str | None = None) -> NDArray[Any]:
    """An image of any format that Parfocal opens, as T, C, Z, Y, X in the file's own type.

    Args:
        path: A file, a Zarr store or a folder of planes.
        series: Which of the file's images, from 0.
        axes: What its axes really are, as `--axes` takes it: "ZCT" swaps Z and T.
    """
    source, facts = _open(path, series, axes)
    _jobs.warn(facts["warnings"])
    image = np.empty([facts["sizes"][axis] for axis in "TCZYX"], facts["dtype"])
    source.read(image)
    return image


def write(
    path: _jobs.FilePath,
    image: ArrayLike,
    *,
    voxel_size: Sequence[float | None] | None = None,
    channel_names: Sequence[str] = (),
    overwrite: bool = False,
) -> None:
    """Saves an array. Its type is kept if the format has it; if a value changes, there is a warning.

    Args:
        path: Its ending names the format: .tif, .ome.tif, .ome.zarr or .png.
        image: An array whose axes are the last 2 to 5 of T, C, Z, Y, X.
        voxel_size: Z, Y, X in µm, with None for unknown.
        channel_names: One for each channel.
        overwrite: Whether an existing file may be replaced.
    """
    names = [channel_names] if isinstance(channel_names, str) else list(channel_names)
    settings = _jobs.flags({"voxel_size": voxel_size})
    _jobs.warn(json.loads(_core.write_array(path, _jobs.as_tczyx(image, "`image`"), names, settings, overwrite)))
