"""Images on the disk."""

import json
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parfocal import _core, _jobs
from parfocal.errors import ParfocalWarning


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
    for warning in facts["warnings"]:
        warnings.warn(warning["message"], ParfocalWarning, stacklevel=2)
    image = np.empty([facts["sizes"][axis] for axis in "TCZYX"], facts["dtype"])
    source.read(image)
    return image
