"""Simulates skewed light-sheet stacks and raw Airyscan data, with no help from Parfocal."""

import makers
import numpy as np
from scipy import ndimage, signal

STEP, PIXEL = 0.3, 0.1
WIDTHS = np.array([0.3, 0.13, 0.13])


def places(shape, degrees, axis):
    """Where each voxel of a skewed stack lies for the lens, in µm."""
    z, y, x = np.indices(shape)
    angle = np.radians(degrees)
    found = np.stack([z * STEP * np.sin(angle), y * PIXEL, x * PIXEL], -1)
    found[..., "zyx".index(axis)] += z * STEP * np.cos(angle)
    return found


def beads(shape, degrees, axis, voxels):
    """A stack with a bead at each of those scanned positions, and the beads' places."""
    grid = places(shape, degrees, axis)
    where = np.array(
        [[ndimage.map_coordinates(grid[..., i], np.reshape(at, (3, 1)), order=1)[0] for i in range(3)] for at in voxels]
    )
    return sum(2000 * np.exp(-(((grid - bead) / WIDTHS) ** 2).sum(-1) / 2) for bead in where), where


def upright_psf(dz=0.1, shape=(25, 15, 15)):
    offsets = np.stack(np.indices(shape), -1) - np.array(shape) // 2
    return np.exp(-((offsets * (dz, PIXEL, PIXEL) / WIDTHS) ** 2).sum(-1) / 2)


def specimen(shape, rng):
    """Spots, threads and hollow balls."""
    truth = np.zeros(shape)
    for _ in range(np.prod(shape) // 30000):
        truth[tuple(rng.integers(shape))] += 30
        line = rng.uniform(0, shape) + np.arange(-60, 60, 0.5)[:, None] * rng.normal(size=3) * (0.2, 0.6, 0.6)
        ball = rng.normal(size=(3000, 3))
        ball = rng.uniform(0, shape) + ball / np.linalg.norm(ball, axis=1)[:, None] * rng.uniform(5, 10) * (0.6, 1, 1)
        for points, light in ((line, 1), (ball, 0.1)):
            inside = points[((points >= 0) & (points < shape)).all(1)].astype(int)
            np.add.at(truth, tuple(inside.T), light)
    return ndimage.gaussian_filter(truth, (0.7, 1, 1))


def scanned_specimen(shape, degrees, psf, photons, rng):
    """A skewed stack along X, and the truth as a deskewed result has it. The PSF has that result's voxels."""
    shear = STEP * np.cos(np.radians(degrees)) / PIXEL
    width = shape[2] + int(np.ceil(shear * (shape[0] - 1) - 1e-6))
    truth = specimen((shape[0], shape[1], width), rng)
    blurred = signal.fftconvolve(truth, psf / psf.sum(), "same")
    scale = photons / blurred.max()
    image = np.stack(
        [ndimage.shift(plane, (0, -shear * z), mode="nearest")[:, : shape[2]] for z, plane in enumerate(blurred)]
    )
    x, z = np.arange(width), np.arange(shape[0])[:, None, None]
    seen = np.broadcast_to((x >= shear * z + 1) & (x <= shear * z + shape[2] - 2), truth.shape)
    return rng.poisson(np.maximum(image * scale, 0) + 2).astype("u2"), truth * scale + 2, seen


AIRYSCAN_VOXEL = (0.15, 0.04, 0.04)
AIRYSCAN_XML = (
    makers.CZI_XML.replace("1.1e-7", "4e-8")
    .replace("2.5e-7", "1.5e-7")
    .replace(
        "<Color>", "<ExcitationWavelength>488</ExcitationWavelength><ChannelType>AiryScanRawSr</ChannelType><Color>"
    )
)


def focus(nm, shape=(21, 65, 65)):
    """Scalar diffraction at NA 1.4 in oil."""
    f = np.hypot(*np.meshgrid(*[np.fft.fftfreq(256, AIRYSCAN_VOXEL[1])] * 2))
    axial = np.sqrt(np.maximum((1515 / nm) ** 2 - f**2, 0))
    depths = (np.arange(shape[0]) - shape[0] // 2)[:, None, None] * AIRYSCAN_VOXEL[0]
    field = np.fft.fftshift(np.fft.ifft2((f < 1400 / nm) * np.exp(2j * np.pi * axial * depths)), (1, 2))
    half = shape[1] // 2
    return abs(field[:, 128 - half : 129 + half, 128 - half : 129 + half]) ** 2


def airyscan(truth, photons, rng):
    """The 32 images of a honeycomb detector 1.25 Airy units wide, and the truth in the units of their sum."""
    pitch = 0.2 * 1.22 * 0.52 / 1.4 / AIRYSCAN_VOXEL[1]
    cells = [np.array([j * 0.866, i + j / 2]) * pitch for i in range(-4, 5) for j in range(-4, 5)]
    cells = sorted(cells, key=lambda cell: np.hypot(*(cell - (0.01, 0.02))))[:32]
    lit, seen = focus(488), ndimage.gaussian_filter(focus(520), (0, pitch / 3.8, pitch / 3.8))
    psfs = [lit * ndimage.shift(seen, (0, *cell), order=1) for cell in cells]
    images = np.stack([signal.fftconvolve(truth, psf / np.sum(psfs), "same") for psf in psfs])
    scale = photons / images.sum(0).max()
    return rng.poisson(np.maximum(images * scale, 0)).astype("u2"), truth * scale


def airyscan_czi(elements, xml=AIRYSCAN_XML):
    return makers.czi([element[None, None] for element in elements], xml=xml, kind_of_series="H")
