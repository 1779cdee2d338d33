"""Deconvolution of 3D microscope stacks. For clusters, see parfocal.dask."""

from parfocal._api import deconvolve, devices
from parfocal._core import version as __version__
from parfocal._files import info, read
from parfocal.errors import FileError, ParfocalError, ParfocalWarning, ResourceError, UsageError

__all__ = [
    "FileError",
    "ParfocalError",
    "ParfocalWarning",
    "ResourceError",
    "UsageError",
    "__version__",
    "deconvolve",
    "devices",
    "info",
    "read",
]
