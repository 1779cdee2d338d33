"""Deconvolution of 3D microscope stacks. For clusters, see parfocal.dask."""

from parfocal import filters
from parfocal._api import deconvolve, devices, model_psf
from parfocal._core import version as __version__
from parfocal._files import info, read, write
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
    "filters",
    "info",
    "model_psf",
    "read",
    "write",
]
