"""Restores a skewed stack as scanned and after deskewing, and an Airyscan's reassigned and plain sums."""

import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import parfocal

sys.path.insert(0, str(Path(__file__).parents[1] / "app/python"))
import light_sheets

warnings.simplefilter("ignore", parfocal.ParfocalWarning)
DEVICE = sys.argv[1] if len(sys.argv) > 1 else "auto"
SHAPE = tuple(map(int, sys.argv[2].split(","))) if len(sys.argv) > 2 else (200, 128, 256)
ANGLE = 31.5
STEP = (light_sheets.STEP, light_sheets.PIXEL, light_sheets.PIXEL)
UPRIGHT = (STEP[0] * np.sin(np.radians(ANGLE)), *STEP[1:])


def error(result, truth):
    return np.linalg.norm(result - truth) / np.linalg.norm(truth)


def timed(call):
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def skewed(photons):
    optics = {"modality": "light-sheet", "na": 1.1, "immersion_index": 1.33, "emission_nm": 520, "sheet_um": 1.5}
    psf = parfocal.model_psf((25, 49, 49), voxel_size=UPRIGHT, **optics)
    image, truth, seen = light_sheets.scanned_specimen(SHAPE, ANGLE, psf, photons, np.random.default_rng(1))
    given = {"psf_voxel_size": UPRIGHT, "device": DEVICE}

    def deskew_first():
        upright = parfocal.filters.deskew(image, ANGLE, voxel_size=STEP)
        return parfocal.deconvolve(upright, psf, mask=seen, voxel_size=UPRIGHT, **given)

    print(
        f"{photons} photons: raw {error(parfocal.filters.deskew(image, ANGLE, voxel_size=STEP)[seen], truth[seen]):.3f}"
    )
    for name, call in (
        ("as scanned", lambda: parfocal.deconvolve(image, psf, skew_deg=ANGLE, voxel_size=STEP, **given)),
        ("deskewed first", deskew_first),
    ):
        result, seconds = min((timed(call) for _ in range(1 if DEVICE == "cpu" else 2)), key=lambda run: run[1])
        print(f"  {name}: error {error(result[seen], truth[seen]):.3f} in {seconds:.2f} s")


def airyscan(photons):
    rng = np.random.default_rng(1)
    elements, truth = light_sheets.airyscan(light_sheets.specimen((32, 192, 192), rng), photons, rng)
    optics = {"na": 1.4, "immersion_index": 1.515, "emission_nm": 520, "excitation_nm": 488, "device": DEVICE}
    plain = parfocal.deconvolve(elements.sum(0), pinhole_au=1.25, voxel_size=light_sheets.AIRYSCAN_VOXEL, **optics)
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "raw.czi").write_bytes(light_sheets.airyscan_czi(elements))
        ours = parfocal.deconvolve(Path(folder) / "raw.czi", device=DEVICE)[0, 0]
    print(f"Airyscan, {photons} photons: plain sum {error(elements.sum(0), truth):.3f},", end=" ")
    print(f"restored {error(plain, truth):.3f}, reassigned and restored {error(ours, truth):.3f}")


for count in (30, 300, 3000):
    skewed(count)
for count in (30, 300, 3000):
    airyscan(count)
