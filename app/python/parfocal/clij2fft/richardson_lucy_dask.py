"""Richardson-Lucy in overlapping chunks, on one device or several. It needs neither Dask nor PyOpenCL."""

import ctypes
import functools
import itertools
import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parfocal.clij2fft._solvers import Floats, Solver, as_psf, each_volume
from parfocal.clij2fft.libs import getlib, interruptibly
from parfocal.clij2fft.pad import get_next_smooth
from parfocal.errors import ParfocalWarning, UsageError

bytes_per_gb = 1 << 30


def _limits(platform: int, device: int) -> tuple[int, int]:
    """A device's memory, and its largest allocation."""
    total, largest = ctypes.c_ulonglong(), ctypes.c_ulonglong()
    getlib().parfocal_clij2fft_memory(platform, device, total, largest)
    return total.value, largest.value


def gpu_mem(platform: int = 0) -> int:
    """The bytes of the platform's smallest device."""
    count = ctypes.c_int()
    getlib().parfocal_clij2fft_devices(platform, count)
    return min(_limits(platform, device)[0] for device in range(max(count.value, 1)))


def rl_mem_footprint(img: NDArray[Any], psf: NDArray[Any], depth: Sequence[int] = (0, 0, 0)) -> int:
    """clij2-fft's estimate, in bytes, for scripts that print it. Chunks are not sized by it."""
    return int(np.ceil(44 * math.prod(n + p / 2 + d for n, p, d in zip(img.shape, psf.shape, depth, strict=True))))


def chunk_factor(img: NDArray[Any], psf: NDArray[Any], depth: Sequence[int], mem_to_use: float = -1) -> int:
    """The least power of two whose square brings that estimate below `mem_to_use` GiB, or for -1 below `gpu_mem()`."""
    budget = _budget(mem_to_use) or gpu_mem()
    return next(1 << k for k in itertools.count() if rl_mem_footprint(img, psf, depth) < budget * 4**k)


def _budget(mem_to_use: float) -> float | None:
    if mem_to_use != -1 and not mem_to_use > 0:
        raise UsageError(f"`mem_to_use` cannot be {mem_to_use}. Give GiB, or -1 for all.")
    return None if mem_to_use == -1 else mem_to_use * bytes_per_gb


def _fits(shape: Sequence[int], psf: Sequence[int], total: float, largest: float) -> bool:
    """An upper bound for the library: five arrays of the grid, and two spectra that may be padded again."""
    grid = get_next_smooth([n + p for n, p in zip(shape, psf, strict=True)])
    spectrum = 4 * 1.35 * math.prod(g + p for g, p in zip(grid, psf, strict=True))
    return 20 * math.prod(grid) + 2 * spectrum <= total and spectrum <= largest


def _plan(
    shape: Sequence[int], psf: Sequence[int], reach: Sequence[int], total: float, largest: float
) -> list[int] | None:
    """A chunk's size without its overlap. None if no chunk that is wider than its overlap fits."""
    for factor in itertools.count(1):
        core = [shape[0], *(-(-n // factor) for n in shape[1:])]
        if _fits([min(c + 2 * r, n) for c, r, n in zip(core, reach, shape, strict=True)], psf, total, largest):
            return core
        if all(c <= max(r, 1) for c, r in zip(core[1:], reach[1:], strict=True)):
            break
    return None


def richardson_lucy_dask(
    img: ArrayLike,
    psf: ArrayLike,
    numiterations: int,
    regularizationfactor: float,
    non_circulant: bool = True,
    overlap: int = 10,
    mem_to_use: float = -1,
    debug: bool = False,
    platform: int = 0,
    num_devices: int = 1,
) -> Floats:
    """Cuts Y and X into chunks that fit, solves each alone, and trims it. `parfocal.deconvolve` has no seams at all.

    Args:
        img: Z, Y, X, after any other axes.
        psf: Its origin is voxel size // 2.
        numiterations: Of plain Richardson-Lucy.
        regularizationfactor: The weight of total variation.
        non_circulant: As `richardson_lucy_nc`, or else as `richardson_lucy`.
        overlap: The least that a chunk sees of its neighbours. It is raised to half the PSF's width.
        mem_to_use: GiB on each device, or -1 for all.
        debug: Prints the chunks' size.
        platform: OpenCL's number.
        num_devices: Its first so many devices share the work.
    """
    solver = Solver(as_psf(psf), numiterations, regularizationfactor, platform, 0)
    if num_devices < 1:
        raise UsageError(f"`num_devices` cannot be {num_devices}. Give 1 or more.")
    total, largest = np.min([_limits(platform, device) for device in range(num_devices)], axis=0)
    room = min(0.85 * total, _budget(mem_to_use) or total)
    reach = [0, *(max(overlap, size // 2) for size in solver.psf.shape[1:])]

    def solve(image: Floats, _: object) -> Floats:
        planned = _plan(image.shape, solver.psf.shape, reach, room, largest)
        if planned is None:
            message = f"No useful chunk fits {room / bytes_per_gb:.3g} GiB, so the processor solves the whole volume."
            warnings.warn(message, ParfocalWarning, stacklevel=4)
        core = planned or list(image.shape)
        if debug:
            print(f"Chunks of {core}, with an overlap of {reach}")
        result = np.empty_like(image)
        corners = iter(list(itertools.product(*map(range, [0] * 3, image.shape, core))))

        def work(own: Solver, mine: Iterator[tuple[int, ...]]) -> None:
            for corner in mine:
                kept = tuple(slice(at, at + size) for at, size in zip(corner, core, strict=True))
                seen = tuple(
                    slice(max(part.start - more, 0), part.stop + more) for part, more in zip(kept, reach, strict=True)
                )
                solved = (own.open if non_circulant else own.periodic)(image[seen])
                result[kept] = solved[
                    tuple(slice(a.start - b.start, a.stop - b.start) for a, b in zip(kept, seen, strict=True))
                ]

        tasks = [functools.partial(work, replace(solver, device=device), corners) for device in range(num_devices)]
        interruptibly(*tasks, on_processor=planned is None)
        return result

    return each_volume(img, solve)
