"""Deconvolution of 3D microscope stacks. For clusters, see parfocal.dask."""

from parfocal import filters
from parfocal._api import deconvolve, devices, methods_text, verdict
from parfocal._core import version as __version__
from parfocal._files import info, open_image, read, write
from parfocal._program import deconvolve_files
from parfocal._psfs import distil_psf, fit_psf, measure_psf, model_psf
from parfocal._stacks import Psf
from parfocal.errors import FileError, ParfocalError, ParfocalWarning, ResourceError, UsageError

__all__ = [
    "FileError",
    "ParfocalError",
    "ParfocalWarning",
    "Psf",
    "ResourceError",
    "UsageError",
    "__version__",
    "deconvolve",
    "deconvolve_files",
    "devices",
    "distil_psf",
    "filters",
    "fit_psf",
    "info",
    "measure_psf",
    "methods_text",
    "model_psf",
    "open_image",
    "read",
    "verdict",
    "write",
]
