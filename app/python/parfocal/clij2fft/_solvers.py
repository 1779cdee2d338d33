"""Pads one volume, and calls the library."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parfocal._stacks import Stack, readable_type
from parfocal.clij2fft.libs import getlib
from parfocal.clij2fft.pad import get_next_smooth, get_pad_size, pad, unpad
from parfocal.errors import FileError, ResourceError, UsageError

Floats = NDArray[np.float32]


def as_volume(values: ArrayLike, name: str, like: Floats | None = None) -> Floats:
    array = Stack.of(np.asarray(values), f"`{name}`").values
    readable_type(array.dtype, f"`{name}`")
    if array.shape[:2] != (1, 1) or (like is not None and array.shape[2:] != like.shape):
        raise UsageError(
            f"`{name}` has the shape {np.shape(values)}. Give {'Z, Y, X' if like is None else like.shape}."
        )
    return np.ascontiguousarray(array[0, 0], np.float32)


def as_psf(values: ArrayLike) -> Floats:
    psf = as_volume(values, "psf")
    if not 0 < psf.sum(dtype=float) < np.inf:
        raise FileError("`psf` holds no light, or values that are NaN or infinite. Give one whose sum is positive.")
    return psf


def each_volume(img: ArrayLike, solve: Callable[[Floats, tuple[int, ...]], Floats]) -> Floats:
    """`solve` gets each volume of the last three axes, with its index."""
    image = np.asarray(img)
    result = np.empty(image.shape, np.float32)
    for index in np.ndindex(image.shape[:-3]) if image.size else ():
        result[index] = solve(as_volume(image[index], "img"), index).reshape(image.shape[-3:])
    return result


@dataclass(frozen=True)
class Solver:
    psf: Floats
    iterations: int
    regularization: float
    platform: int
    device: int
    lib: ctypes.CDLL | None = None

    def periodic(self, image: Floats, guess: Floats | None = None) -> Floats:
        grid = get_next_smooth(np.maximum(image.shape, self.psf.shape).tolist())
        estimate = pad(image if guess is None else guess, grid, "reflect")[0]
        self._iterate(
            pad(image, grid, "reflect")[0], self._wrapped(self.psf, grid), estimate, np.ones(grid, np.float32)
        )
        return unpad(estimate, image.shape)

    def open(self, image: Floats) -> Floats:
        return self.masked(image, np.ones_like(image), None, self.psf / self.psf.sum(), 1)[0]

    def masked(
        self, image: Floats, valid: Floats, guess: Floats | None, psf: Floats, level: float
    ) -> tuple[Floats, Floats, Floats]:
        """Without a guess, starts at `level` times the padded image's mean."""
        grid = get_next_smooth(get_pad_size(image, psf))
        data, valid = (
            pad(np.where(valid != 0, image, np.float32(0)), grid, "constant")[0],
            pad(valid, grid, "constant")[0],
        )
        if guess is None:
            estimate = np.full(grid, level * data.mean(dtype=float), np.float32)
        else:
            estimate = pad(guess, grid, "constant", float(guess.mean(dtype=float)))[0]
        wrapped, normal = self._wrapped(psf, grid), np.empty(grid, np.float32)
        self._call("convcorr3d_32f", *grid[::-1], valid, wrapped, normal, True)
        self._iterate(data, wrapped, estimate, normal)
        return unpad(estimate, image.shape), normal, valid

    @staticmethod
    def _wrapped(psf: Floats, grid: tuple[int, ...]) -> Floats:
        """With voxel size // 2 at the grid's start."""
        wrapped = np.zeros(grid, np.float32)
        wrapped[np.ix_(*(np.arange(size) - size // 2 for size in psf.shape))] = psf
        return wrapped

    def _iterate(self, *arrays: Floats) -> None:
        self._call("deconv3d_32f_tv", int(self.iterations), self.regularization, *arrays[0].shape[::-1], *arrays)

    def _call(self, name: str, *arguments: Any) -> None:
        # A library that the caller loaded does not raise by itself.
        if status := getattr(self.lib or getlib(), name)(*arguments, self.platform, self.device):
            raise ResourceError(f"{name} failed with the OpenCL status {status}.")
