import numpy as np
import pytest


class Textbook:
    """What libclij2fft computes, in double precision."""

    @staticmethod
    def wrapped(psf, shape):
        padded = np.pad(psf, [(0, n - p) for n, p in zip(shape, psf.shape, strict=True)])
        return np.roll(padded, [-(p // 2) for p in psf.shape], (0, 1, 2)).astype(np.float32)

    @staticmethod
    def convolve(image, wrapped, correlate=False):
        transfer = np.fft.fftn(wrapped.astype(float))
        return np.fft.ifftn(np.fft.fftn(image.astype(float)) * (transfer.conj() if correlate else transfer)).real

    def iterate(self, count, image, wrapped, guess, normal=1.0):
        for _ in range(count):
            blurred = self.convolve(guess, wrapped)
            ratio = np.divide(image, blurred, out=np.zeros(image.shape), where=blurred > 0)
            guess = guess * self.convolve(ratio, wrapped, True) / np.where(normal < 1e-5, 1, normal)
        return guess

    def non_circulant(self, count, image, psf, valid=1):
        margins = [(p, p) for p in psf.shape]
        data, seen = np.pad(image * valid, margins), np.pad(np.ones(image.shape) * valid, margins)
        wrapped = self.wrapped(psf, data.shape)
        result = self.iterate(count, data, wrapped, np.ones(data.shape), self.convolve(seen, wrapped, True))
        return result[tuple(slice(p, -p) for p in psf.shape)]


@pytest.fixture
def textbook():
    return Textbook()


@pytest.fixture
def error():
    return lambda result, right: np.linalg.norm(np.asarray(result) * np.float64(1) - right) / np.linalg.norm(right)


@pytest.fixture
def pair():
    """An image and a lopsided PSF that sums to 1. One size serves most tests, since OpenCL compiles for each."""
    random = np.random.default_rng(5)
    psf = random.uniform(0.2, 1, (3, 5, 5)).astype(np.float32)
    return random.uniform(10, 200, (6, 12, 16)).astype(np.float32), psf / psf.sum()
