"""An iteration of Richardson-Lucy on cuFFT: four real transforms and four pointwise passes, with no allocation."""

import functools
import itertools

import cupy
from cupyx.profiler import benchmark
from cupyx.scipy.fft import get_fft_plan

ratio = cupy.ElementwiseKernel("float32 data", "float32 blur", "blur = data / fmaxf(blur, 1e-6f)")
improve = cupy.ElementwiseKernel("float32 factor, float32 weight", "float32 guess", "guess *= factor * weight")


@functools.cache
def milliseconds(grid):
    data, weight, guess, real = cupy.ones((4, *grid), cupy.float32)
    otf, spectrum = cupy.zeros((2, *grid[:2], grid[2] // 2 + 1), cupy.complex64)
    there, back = get_fft_plan(real, value_type="R2C"), get_fft_plan(spectrum, grid, value_type="C2R")

    def iterate():
        for source, finish in [(guess, lambda: ratio(data, real)), (real, lambda: improve(real, weight, guess))] * 3:
            there.fft(source, spectrum, cupy.cuda.cufft.CUFFT_FORWARD)
            cupy.multiply(spectrum, otf, out=spectrum)
            back.fft(spectrum, real, cupy.cuda.cufft.CUFFT_INVERSE)
            finish()

    return benchmark(iterate, n_repeat=2, n_warmup=1).gpu_times.min() * 1000 / 3


def candidates(least):
    """The shortest lengths whose factors end at 7, 5, 3 and 2, and the next multiple of 64."""
    found = [next(n for n in itertools.count(least) if pow(base, 32, n) == 0) for base in (210, 30, 6, 2)]
    return [*found, least + -least % 64]


def least_milliseconds(image, psf):
    """The time on the fastest grid, which is sought along one axis after the other."""
    choices = [candidates(int(n + k - 1)) for n, k in zip(image, psf, strict=True)]
    grid = tuple(lengths[0] for lengths in choices)
    for axis in (2, 1, 0, 2):
        grid = min(((*grid[:axis], length, *grid[axis + 1 :]) for length in choices[axis]), key=milliseconds)
        cupy.get_default_memory_pool().free_all_blocks()
    return milliseconds(grid)
