"""Models, fits, distils and measures PSFs, as the commands of `parfocal psf` do."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parfocal import _core, _jobs
from parfocal._settings import flags, warn
from parfocal._stacks import Psf, VoxelSize
from parfocal.errors import UsageError


def model_psf(shape: Sequence[int], **optics: object) -> NDArray[np.float32]:
    """The PSF that `parfocal psf model` saves. Several wavelengths give C, Z, Y, X.

    Args:
        shape: Z, Y, X.
        **optics: Its flags, with underscores: `modality="widefield", na=1.4, immersion_index=1.515, emission_nm=520,
            voxel_size=(0.2, 0.065, 0.065)`.
    """
    return _psf(*_core.model_psf(_checked(shape), flags(optics))).values


def fit_psf(
    image: _jobs.Image,
    *,
    bead: bool = False,
    shape: Sequence[int] | None = None,
    progress: _jobs.Progress = None,
    **optics: object,
) -> Psf:
    """Fits the model to each channel of the first time point, so that other stacks can use the same PSF.

    Args:
        image: A stack of the specimen.
        bead: The stack shows one bead instead, or is a PSF.
        shape: Z, Y, X of the PSF. Without it, the PSF is as large as a stack like `image` needs.
        progress: As for `deconvolve`.
        **optics: The flags of `parfocal psf fit`, with underscores. What the image states need not be given.
    """
    settings = flags(optics)
    source = _jobs.source(_jobs.input_of(image, "`image`"), settings)
    job = _core.Job(source, [source] if bead else [], None, settings, None)
    with _jobs.machine() as machine:
        made = _core.fit_psf(job, None if shape is None else _checked(shape), machine, progress)
    return _psf(*made, json.loads(job.describe())["result"]["channels"])


def distil_psf(beads: _jobs.Image, *, bead_um: float = 0, progress: _jobs.Progress = None, **settings: object) -> Psf:
    """Averages the beads of a stack into a PSF for each channel. Its report lists the beads, with their widths.

    If the channels lie apart, the PSF holds their shifts, and so aligns the images that it is used for.

    Args:
        beads: A stack of beads.
        bead_um: Their diameter, which is taken out of the PSF.
        progress: As for `deconvolve`.
        **settings: The other flags of `parfocal psf distill`, with underscores, such as `voxel_size`.
    """
    if not 0 <= bead_um <= 5:
        raise UsageError(f"`bead_um` cannot be {bead_um}. Give the beads' diameter in µm, from 0 to 5.")
    given = flags(settings)
    source = _jobs.source(_jobs.input_of(beads, "`beads`"), given)
    return _psf(*_core.distil_psf(source, bead_um, given, progress), json.loads(source.describe())["channels"])


def measure_psf(psf: _jobs.Image, *, voxel_size: VoxelSize | None = None) -> dict[str, Any]:
    """Gives the centre and the full width at half maximum along Z, Y and X: "centre", "fwhm_voxels" and "fwhm_um".

    Those are of the first channel, and "channels" lists the same for each.
    """
    source = _jobs.source(_jobs.input_of(psf, "`psf`"))
    return dict(json.loads(_core.measure_psf(source, flags({"voxel_size": voxel_size}))))


def _checked(shape: Sequence[int]) -> list[int]:
    if len(shape) != 3 or min(shape) < 1:
        raise UsageError(f"A PSF cannot have the shape {tuple(shape)}. Give Z, Y and X, each at least 1.")
    return [int(size) for size in shape]


def _psf(source: _core.Source, report_text: str, channels: Sequence[dict[str, Any]] = ()) -> Psf:
    """`channels` are those of the image that it was made from. By their names, it can serve a slice of that image."""
    facts, report = json.loads(source.describe()), json.loads(report_text)
    warn(report["warnings"])
    values = _jobs.empty(facts)
    source.read(values)
    kept = values[0] if facts["sizes"]["C"] > 1 else values[0, 0]
    names = [{"name": one["name"] or ""} for one in channels] if len(channels) == facts["sizes"]["C"] else []
    return Psf(kept, tuple(facts["voxel_um"]), report, {"record": facts["record"], "channels": names})
