"""Deconvolution of arrays in this process."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parfocal import _core, _jobs
from parfocal.errors import UsageError


def deconvolve(
    image: _jobs.Image,
    psf: _jobs.Psfs = None,
    *,
    mask: _jobs.Image | None = None,
    psf_voxel_size: Sequence[float | None] | None = None,
    progress: Callable[[float, str], object] | None = None,
    record: dict[str, Any] | None = None,
    scratch: _jobs.FilePath | None = None,
    **settings: object,
) -> NDArray[np.float32]:
    """Restores an image of any size. The result is float32, in the image's units and, unless it is skewed, its shape.

    Args:
        image: An array whose axes are the last 2 to 5 of T, C, Z, Y, X. Or a file, which gives all five.
        psf: An array or a file, or a list with one for each channel. Without it, a model from the optics.
        mask: Zero where a voxel is not measured.
        psf_voxel_size: Z, Y, X in µm, of a PSF that is an array. If it differs from `voxel_size`, the PSF is resampled.
        progress: Is called with the share that is done and the stage, from any thread. An exception cancels the run.
        record: A dict, which is filled with what the run did.
        scratch: The folder for volumes that do not fit `host_memory`.
        **settings: The flags of `parfocal deconvolve`, with underscores: `iterations=20, method="rl", memory="2G"`.
    """
    if not _jobs.is_file(image):
        image = np.asarray(image)
    job = _jobs.job(image, psf, mask, _jobs.flags(settings), scratch, psf_voxel_size)
    result = _jobs.run(job, progress, record)
    return result.reshape(result.shape[-np.ndim(image) :]) if isinstance(image, np.ndarray) else result


def model_psf(shape: Sequence[int], **optics: object) -> NDArray[np.float32]:
    """The PSF that `parfocal psf model` saves. Several wavelengths give C, Z, Y, X.

    Args:
        shape: Z, Y, X.
        **optics: Its flags, with underscores: `modality="widefield", na=1.4, immersion_index=1.515, emission_nm=520,
            voxel_size=(0.2, 0.065, 0.065)`.
    """
    if len(shape) != 3 or min(shape) < 1:
        raise UsageError(f"A PSF cannot have the shape {tuple(shape)}. Give Z, Y and X, each at least 1.")
    settings = _jobs.flags(optics)
    channels = 1 + max(settings.get(name, "").count(",") for name in ("emission-nm", "excitation-nm"))
    psfs = np.empty((channels, *shape), np.float32)
    _jobs.warn(json.loads(_core.model_into(psfs[np.newaxis], settings)))
    return psfs if channels > 1 else psfs.reshape(shape)


def devices() -> list[dict[str, Any]]:
    """Those of `parfocal devices --json`, the best first."""
    with _jobs.machine() as machine:
        return list(json.loads(machine.devices()))
