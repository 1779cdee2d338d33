"""Draws the manual's pictures of good and bad results, from a simulated cell: pictures.py PARFOCAL FOLDER"""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage, signal

import parfocal

PROGRAM, FOLDER = sys.argv[1], Path(sys.argv[2])
ZOOM, GAP, HEAD = 2, 8, 26
FONT = ImageFont.load_default(15)
warnings.simplefilter("ignore", parfocal.ParfocalWarning)

with tempfile.TemporaryDirectory() as folder:
    subprocess.run([PROGRAM, "simulate", "-o", folder, "--shape=40,144,144"], check=True, capture_output=True)
    TRUTH, PSF = (parfocal.read(f"{folder}/{name}.tif")[0, 0] for name in ("truth", "psf"))
    SIZE = parfocal.info(f"{folder}/image.tif")["voxel_um"]
LIGHT = signal.fftconvolve(TRUTH, PSF / PSF.sum(), "same").clip(0)
# The slices go through the plane and the row with the most structure.
PLANE, ROW = (int((TRUTH**0.5).sum(axes).argmax()) for axes in ((1, 2), (0, 2)))


def acquired(photons, light=LIGHT):
    return np.random.default_rng(1).poisson(light * photons / light.max() + 2).astype(np.uint16)


def restored(image, psf=PSF, **settings):
    return parfocal.deconvolve(image, psf, voxel_size=SIZE, device="cpu", **settings)


def views(volume, low, high, gamma):
    """A slice from above, over a slice from the side at its true proportions."""
    side = ndimage.zoom(volume[:, ROW], (SIZE[0] / SIZE[2], 1), order=1)
    both = np.vstack([volume[PLANE], np.full((2, volume.shape[2]), high), side])
    grey = 255 * ((both - low) / (high - low)).clip(0, 1) ** gamma
    return Image.fromarray(grey.astype(np.uint8)).resize(ZOOM * np.array(both.shape[::-1]), Image.Resampling.BICUBIC)


def draw(name, panels, limits=None):
    """A panel is scaled to its own bright parts, unless there are `limits` for all."""
    pictures = [
        views(volume, *limits, 1) if limits else views(volume, 0, np.percentile(volume[PLANE], 99.8), 0.7)
        for volume in panels.values()
    ]
    width, height = pictures[0].size
    sheet = Image.new("L", (len(pictures) * (width + GAP) - GAP, HEAD + height), 255)
    for number, (title, picture) in enumerate(zip(panels, pictures, strict=True)):
        sheet.paste(picture, (number * (width + GAP), HEAD))
        ImageDraw.Draw(sheet).text((number * (width + GAP) + 2, 4), title, 0, FONT)
    sheet.save(FOLDER / f"{name}.png", optimize=True)


def stretched(factor):
    """The PSF of a lens that blurs this many times as far."""
    centre = np.array(PSF.shape) // 2
    return ndimage.affine_transform(PSF, np.full(3, 1 / factor), centre - centre / factor, order=3).clip(0)


def residual(image, psf):
    maps = {}
    restored(image, psf, maps=maps)
    return maps["residual"]


image, dim = acquired(1000), acquired(40)
good = restored(image)
draw("before-after", {"Raw widefield stack": image, "Parfocal, with no setting changed": good, "True object": TRUTH})
draw(
    "result-smoothing",
    {"Too sharp": restored(dim, iterations=150), "Automatic": restored(dim), "Too smooth": restored(dim, sharpness=-4)},
)
narrow, wide = stretched(0.6), stretched(1.7)
draw(
    "result-psf",
    {
        "PSF too narrow": restored(image, narrow),
        "Right PSF": good,
        "PSF too wide": restored(image, wide, iterations=100),
    },
)
draw("result-residual", {"Right PSF": residual(image, PSF), "PSF too wide": residual(image, wide)}, (-4, 4))
draw("result-background", {"Background kept": good, "Background too high": restored(image, background=110)})
clipped = np.minimum(image, 550)
draw(
    "result-saturation",
    {"Not saturated": good, "Saturated": restored(clipped), "Saturation ignored": restored(clipped, saturation="none")},
)
faulty = image.astype(float)
faulty[::7] *= 1.15
faulty[:, ROW, 30::40] += 900
faulty = faulty.astype(np.uint16)
draw(
    "result-camera",
    {
        "Raw": faulty,
        "Automatic": restored(faulty),
        "Corrections off": restored(faulty, hot_pixels="keep", z_correction="none"),
    },
)
thin = np.zeros_like(good)
thin[PLANE - 3 : PLANE + 4] = restored(image[PLANE - 3 : PLANE + 4])
coarse = parfocal.deconvolve(
    image[::3, ::3, ::3], PSF, voxel_size=[3 * size for size in SIZE], psf_voxel_size=SIZE, device="cpu"
)
coarse = coarse[
    np.ix_(*(np.minimum((np.arange(n) + 1) // 3, m - 1) for n, m in zip(good.shape, coarse.shape, strict=True)))
]
draw("result-acquisition", {"Well recorded": good, "Voxels 3 times as large": coarse, "Only 7 planes": thin})
