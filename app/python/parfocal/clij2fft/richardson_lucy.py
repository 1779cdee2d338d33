"""Plain Richardson-Lucy on Z, Y, X. The first two functions also take a plane, or axes before those three.

`regularizationfactor` is the weight of total variation. `platform` and `device` are OpenCL's numbers; where there is no
OpenCL, 0 and 0 are the processor. The PSF's origin is voxel size // 2.
"""

import ctypes

import numpy as np
from numpy.typing import ArrayLike

from parfocal.clij2fft._solvers import Floats, Solver, as_psf, as_volume, each_volume
from parfocal.clij2fft.libs import getlib, interruptibly
from parfocal.clij2fft.pad import get_next_smooth, get_pad_size, pad, unpad
from parfocal.errors import UsageError

# Scripts also import the helpers from here.
__all__ = [
    "get_next_smooth",
    "get_pad_size",
    "getlib",
    "pad",
    "richardson_lucy",
    "richardson_lucy_interpolate",
    "richardson_lucy_nc",
    "unpad",
]


def richardson_lucy(
    img: ArrayLike,
    psf: ArrayLike,
    numiterations: int,
    regularizationfactor: float = 0,
    first_guess: ArrayLike | None = None,
    lib: ctypes.CDLL | None = None,
    platform: int = 0,
    device: int = 0,
) -> Floats:
    """With periodic boundaries, from `first_guess` or else from the image."""
    solver = Solver(as_psf(psf), numiterations, regularizationfactor, platform, device, lib)
    guesses = None if first_guess is None else np.asarray(first_guess)
    if guesses is not None and guesses.shape != np.shape(img):
        raise UsageError(f"`first_guess` has the shape {guesses.shape}. Give the image's, {np.shape(img)}.")

    def solve(image: Floats, index: tuple[int, ...]) -> Floats:
        return solver.periodic(image, None if guesses is None else as_volume(guesses[index], "first_guess"))

    return interruptibly(lambda: each_volume(img, solve))[0]


def richardson_lucy_nc(
    img: ArrayLike,
    psf: ArrayLike,
    numiterations: int,
    regularizationfactor: float = 0,
    lib: ctypes.CDLL | None = None,
    platform: int = 0,
    device: int = 0,
) -> Floats:
    """Non-circulant: the object goes on past the edges, so nothing wraps or rings."""
    solver = Solver(as_psf(psf), numiterations, regularizationfactor, platform, device, lib)
    return interruptibly(lambda: each_volume(img, lambda image, _: solver.open(image)))[0]


def richardson_lucy_interpolate(
    img: ArrayLike,
    psf: ArrayLike,
    numiterations: int,
    regularizationfactor: float = 0,
    valid: ArrayLike | None = None,
    firstguess: ArrayLike | None = None,
    lib: ctypes.CDLL | None = None,
    platform: int = 0,
    device: int = 0,
) -> tuple[Floats, Floats, Floats]:
    """Non-circulant, and restores voxels where `valid` is 0 from those around them. The PSF is not scaled.

    Returns the result, then the normalization and `valid`, which both have the padded shape.
    """
    solver = Solver(as_psf(psf), numiterations, regularizationfactor, platform, device, lib)
    image = as_volume(img, "img")
    measured = np.ones_like(image) if valid is None else as_volume(valid, "valid", image)
    guess = None if firstguess is None else as_volume(firstguess, "firstguess", image)
    result, normal, padded = interruptibly(lambda: solver.masked(image, measured, guess, solver.psf, 2))[0]
    return result.reshape(np.shape(img)), normal, padded
