"""Tries an installed wheel: the engine, a file, and libclij2fft."""

import tempfile
from pathlib import Path

import numpy as np

import parfocal
from parfocal.clij2fft.richardson_lucy import richardson_lucy_nc

z, y, x = np.mgrid[-8:9, -12:13, -12:13]
spot = (1000 * np.exp(-(z**2 + y**2 + x**2) / 8)).astype(np.float32)
psf = spot / spot.sum()
for result in (parfocal.deconvolve(spot, psf, iterations=20, psf_as_is=True), richardson_lucy_nc(spot, psf, 50)):
    assert result.max() > 5 * spot.max() and abs(result.sum() / spot.sum() - 1) < 0.05
with tempfile.TemporaryDirectory() as folder:
    parfocal.write(path := Path(folder, "µ 细胞.ome.zarr"), spot)
    assert np.array_equal(parfocal.read(path)[0, 0], spot)
print("The wheel works.")
