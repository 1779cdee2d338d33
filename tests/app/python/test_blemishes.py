"""Hot pixels, holes and dark frames, which must not spoil what lies around them."""

import numpy as np
import pytest
import tifffile
from scipy import ndimage

import parfocal
from parfocal import filters

pytestmark = pytest.mark.filterwarnings("ignore::parfocal.ParfocalWarning")

FIXED = {"iterations": 10, "background": 0, "device": "cpu"}


def beads(shape, places, peak):
    points = np.zeros(shape)
    points[tuple(np.transpose(places))] = 1
    light = ndimage.gaussian_filter(points, (2.5, 1.5, 1.5))
    return np.random.default_rng(3).poisson(100 + peak * light / light.max()).astype(np.uint16)


def test_blended_chunks_give_no_vote_to_nan_without_a_saturation_level(noisy, psf, error):
    image = noisy((20, 90, 90)).astype(np.float32)
    image[np.random.default_rng(2).random(image.shape) < 0.3] = np.nan
    settings, record = FIXED | {"psf_as_is": True, "saturation": "none"}, {}
    blended = parfocal.deconvolve(image, psf, chunking="blend", memory="3M", record=record, **settings)
    assert record["chunking"] == "blend" and record["chunks"] > 1
    assert error(blended, parfocal.deconvolve(image, psf, **settings)) < 0.01


def test_hot_pixels_are_found_before_a_shift_spreads_them(noisy, psf):
    clean = noisy((16, 80, 80))
    image, record = clean.copy(), {}
    image[[4, 8, 11], [20, 40, 60], [30, 50, 25]] = [3000, 3100, 3200]
    settings = FIXED | {"before": "shift --by 0,1.2,-0.4", "crop": "0:16,5:75,7:80"}
    result = parfocal.deconvolve(image, psf, record=record, **settings)
    assert record["volumes"][0]["hot_pixels"] == 3
    assert np.abs(result - parfocal.deconvolve(clean, psf, **settings)).max() < 100


@pytest.mark.parametrize("place", [(0, 8, 30), (6, 12, 0)])
def test_a_hot_pixel_at_index_zero_does_not_roll_the_psf(noisy, error, place):
    image, bead = noisy((12, 30, 30)), beads((31, 41, 41), [(15, 20, 20)], 3000)
    right = parfocal.deconvolve(image, bead, **FIXED)
    bead[place] = 6000
    assert error(parfocal.deconvolve(image, bead, **FIXED), right) < 1e-3


@pytest.mark.parametrize("planes", [15, slice(None)])
def test_hot_pixels_are_not_taken_for_beads(tmp_path, cli, planes):
    stack = beads((31, 120, 120), [(15, y, x) for y in (30, 90) for x in (20, 60, 100)], 1000)
    stack[planes, 60, 10:110:13] += 8000
    tifffile.imwrite(tmp_path / "beads.tif", stack)
    found = cli("psf", "distill", "beads.tif", "-o", "psf.tif")
    assert [bead["verdict"] for bead in found["beads"]] == ["used"] * 6
    assert found["fwhm_voxels"] == pytest.approx(2.355 * np.array([2.5, 1.5, 1.5]), rel=0.05)


@pytest.mark.parametrize("level", [99.5, 100.5])
def test_a_dark_frame_is_not_taken_for_flicker(psf, level):
    image, record = np.full((24, 20, 20), 600, np.float32), {}
    image[12] = level
    settings = FIXED | {"offset": 100, "saturation": "none"}
    result = parfocal.deconvolve(image, psf, z_correction="flicker", record=record, **settings)
    assert "not-evened" in [warning["code"] for warning in record["warnings"]]
    np.testing.assert_array_equal(result, parfocal.deconvolve(image, psf, **settings))


@pytest.mark.parametrize("planes", [2, 4])
def test_a_hole_in_one_flat_of_several_is_left_out_of_their_mean(planes):
    flat = np.full((3, 1, planes, 6, 7), 2, np.float32)
    flat[0, 0, 0, 3, 3] = np.nan
    np.testing.assert_allclose(filters.flat_field(np.full((4, 6, 7), 100.0), flat, device="cpu"), 50)
