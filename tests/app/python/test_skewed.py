"""Stacks that were scanned at an angle."""

import json
import os
from pathlib import Path

import light_sheets
import makers
import numpy as np
import pytest
import tifffile
from light_sheets import PIXEL, STEP
from scipy import ndimage, signal

import parfocal
from parfocal import filters

pytestmark = pytest.mark.filterwarnings("ignore::parfocal.ParfocalWarning")

SHAPE, VOXEL = (40, 56, 60), (STEP, PIXEL, PIXEL)
BEADS = [(10.3, 20.6, 18.2), (19.5, 36.1, 40.7), (29.8, 22.4, 37.5)]
FLAGS = ("--voxel-size", "0.3,0.1,0.1", "--skew-deg", 31.5)


def restore(image, degrees=31.5, axis="x", psf=None, psf_voxel_size=(0.1,) * 3, **settings):
    psf = light_sheets.upright_psf() if psf is None else psf
    skew = {"voxel_size": VOXEL, "skew_deg": degrees, "skew_axis": axis}
    return parfocal.deconvolve(image, psf, psf_voxel_size=psf_voxel_size, device="cpu", **skew, **settings)


def codes(call):
    record = {}
    call(record=record)
    return [warning["code"] for warning in record["warnings"]]


def expected_voxels(places, degrees, axis, geometry):
    """The places in voxels of the result, up to one offset for all."""
    along, angle = "zyx".index(axis), np.radians(degrees)
    turn = np.arctan(np.tan(angle)) if geometry == "coverslip" else 0
    turned = places.copy()
    turned[:, 0] = places[:, 0] * np.cos(turn) - places[:, along] * np.sin(turn)
    turned[:, along] = places[:, along] * np.cos(turn) + places[:, 0] * np.sin(turn)
    return turned / (STEP * abs(np.sin(angle)), PIXEL, PIXEL)


@pytest.mark.parametrize("geometry", ["deskewed", "coverslip", "skewed"])
@pytest.mark.parametrize("axis", ["x", "y"])
@pytest.mark.parametrize("degrees", [31.5, -31.5, 148.5])
def test_beads_land_at_their_places_and_keep_their_light(degrees, axis, geometry):
    image, places = light_sheets.beads(SHAPE, degrees, axis, BEADS)
    result = restore(np.random.default_rng(1).poisson(image), degrees, axis, geometry=geometry)
    labels, count = ndimage.label(ndimage.maximum_filter(result, 7) > 0.05 * result.max())
    assert count == 3
    found = np.array(ndimage.center_of_mass(result, labels, (1, 2, 3)))
    right = np.array(BEADS) if geometry == "skewed" else expected_voxels(places, degrees, axis, geometry)
    found, right = (points[np.argsort(points[:, 2 if axis == "y" else 1])] for points in (found, right))
    assert abs((found - right) - (geometry != "skewed") * (found - right).mean(0)).max() < 0.25
    assert ndimage.sum(result, labels, (1, 2, 3)) == pytest.approx([image.sum() / 3] * 3, rel=0.02)
    assert result.max() > 3 * image.max()


@pytest.mark.parametrize("seed", range(12))
def test_deskewing_keeps_sums_and_levels_whatever_the_cut(seed, tmp_path, cli):
    rng = np.random.default_rng(seed)
    skew = (rng.uniform(15, 165) * rng.choice((-1, 1)), "xy"[seed % 2])
    options = {"voxel_size": (rng.uniform(0.05, 0.6), 0.1, 0.1), "geometry": ("deskewed", "coverslip")[seed // 2 % 2]}
    image = (rng.random((2, 30, 34, 38)) ** 8).astype("f4")
    result = filters.deskew(image, *skew, **options)
    assert result.sum((1, 2, 3), float) == pytest.approx(image.sum((1, 2, 3), float), rel=1e-5)
    assert result.min() > -1e-4
    even = filters.deskew(np.full(image.shape[1:], 7.0), *skew, **options)
    assert even.max() < 7.01 and np.median(even[even > 0]) == pytest.approx(7, rel=1e-3)
    np.save(tmp_path / "in.npy", image)
    flags = (f"--skew-deg={skew[0]}", "--skew-axis", skew[1], "--geometry", options["geometry"])
    cli("filter", "deskew", "in.npy", "-o", "out.ome.zarr", *flags, "--voxel-size", f"{options['voxel_size'][0]},.1,.1")
    np.testing.assert_allclose(parfocal.read(tmp_path / "out.ome.zarr")[0], result, atol=1e-5)
    np.testing.assert_allclose(filters.deskew(image, *skew, **options, host_memory="512K"), result, atol=1e-5)


def test_a_whole_number_of_pixels_moves_the_planes_untouched():
    image = makers.sample((4, 3, 5))
    result = filters.deskew(image, 60, voxel_size=(0.4, 0.1, 0.1))
    assert np.array_equal(result, [np.pad(plane, ((0, 0), (2 * z, 6 - 2 * z))) for z, plane in enumerate(image)])


def test_a_psf_may_be_upright_skewed_distilled_or_fitted_to_a_bead(tmp_path, cli):
    image, _ = light_sheets.beads(SHAPE, 31.5, "x", BEADS)
    noisy = np.random.default_rng(1).poisson(image + 5).astype("u2")
    right = restore(noisy, iterations=10)
    skewed, _ = light_sheets.beads((17, 21, 61), 31.5, "x", [(8, 10, 30)])
    field, _ = light_sheets.beads(
        (60, 120, 100), 31.5, "x", [(20.3, 25.6, 48.2), (30.5, 60.1, 50.7), (40.8, 95.4, 52.5)]
    )
    tifffile.imwrite(tmp_path / "beads.tif", np.random.default_rng(1).poisson(field + 5).astype("u2"))
    distilled = cli("psf", "distill", "beads.tif", "-o", "psf.tif", *FLAGS)
    assert distilled["fwhm_um"] == pytest.approx(2.355 * light_sheets.WIDTHS, rel=0.07)
    for psf, size, tolerance in ((skewed, VOXEL, 0.03), (tmp_path / "psf.tif", None, 0.12)):
        result = restore(noisy, psf=psf, psf_voxel_size=size, iterations=10)
        assert np.linalg.norm(result - right) < tolerance * np.linalg.norm(right)


def test_the_thickness_of_the_sheet_is_fitted():
    optics = {"na": 1.1, "immersion_index": 1.33, "emission_nm": 520}
    psf = parfocal.model_psf((31, 49, 49), voxel_size=(0.1567, 0.1, 0.1), sheet_um=2.4, **optics)
    image, truth, seen = light_sheets.scanned_specimen((48, 72, 96), 31.5, psf, 1000, np.random.default_rng(1))
    record = {}
    result = parfocal.deconvolve(image, skew_deg=31.5, voxel_size=VOXEL, device="cpu", record=record, **optics)
    assert record["psfs"][0]["fitted"]["sheet_um"] == pytest.approx(2.4, rel=0.3)
    raw = filters.deskew(image, 31.5, voxel_size=VOXEL)
    assert np.linalg.norm((result - truth)[seen]) < 0.6 * np.linalg.norm((raw - truth)[seen])
    assert not result[~ndimage.binary_dilation(seen, np.ones((1, 1, 7)))].any()


@pytest.mark.parametrize(("degrees", "axis", "wrong"), [(31.5, "x", False), (148.5, "x", True), (31.5, "y", True)])
def test_beads_and_a_skewed_psf_contradict_a_wrong_lean(degrees, axis, wrong):
    image = np.random.default_rng(1).poisson(light_sheets.beads(SHAPE, 31.5, "x", BEADS)[0] + 5)
    found = codes(lambda record: filters.deskew(image, degrees, axis, voxel_size=VOXEL, record=record))
    assert found == ["skew-contradicted"] * wrong
    psf, _ = light_sheets.beads((17, 21, 61), 31.5, "x", [(8, 10, 30)])
    flat = np.random.default_rng(1).poisson(20, SHAPE)
    found = codes(lambda record: restore(flat, degrees, axis, psf, VOXEL, iterations=1, record=record))
    assert ("skew-contradicted" in found) == wrong


def test_a_file_states_its_skew_and_a_result_keeps_or_loses_it(saved, cli, tmp_path):
    xml = makers.CZI_XML.replace("<Dimensions>", "<Dimensions><Z><ZAxisShear>Skew60</ZAxisShear></Z>")
    saved(makers.czi([makers.sample((2, 1, 6, 20, 22))], xml=xml), "in.czi")
    tifffile.imwrite(tmp_path / "psf.tif", light_sheets.upright_psf(shape=(5, 7, 7)).astype("f4"))
    assert cli("info", "in.czi")["skew"] == {"deg": 30, "axis": "y"}
    run = ("deconvolve", "in.czi", "--psf", "psf.tif", "--iterations", 2, "--device", "cpu")
    cli(*run, "-o", "upright.tif", "--check", "--comparison", "both.png")
    upright = cli("info", "upright.tif")
    assert (upright["skew"], upright["sizes"]["Y"], upright["voxel_um"][0]) == (None, 30, pytest.approx(0.125))
    cli(*run, "-o", "skewed.tif", "--geometry", "skewed")
    cli("filter", "blur", "skewed.tif", "-o", "copy.ome.tif", "--box", 1)
    cli("filter", "deskew", "copy.ome.tif", "-o", "later.tif")
    np.testing.assert_allclose(*(parfocal.read(tmp_path / name) for name in ("later.tif", "upright.tif")), rtol=1e-5)
    assert (
        "not a stack that is known"
        in cli("filter", "deskew", "later.tif", "-o", "twice.tif", status=2)["error"]["message"]
    )
    # Release 0.1.0 took such a file as it came, and its records still do.
    (tmp_path / "old.json").write_text(json.dumps({"format": 1, "settings": {"iterations": 2}}))
    cli(*run, "-o", "old.tif", "--settings", "old.json")
    assert parfocal.read(tmp_path / "old.tif").shape == (2, 1, 6, 20, 22)


def test_chunks_scratch_files_and_a_crop_keep_the_geometry():
    image = np.random.default_rng(1).poisson(light_sheets.beads(SHAPE, 31.5, "x", BEADS)[0] + 5)
    whole = restore(image, iterations=3, geometry="coverslip")
    record = {}
    cut = restore(image, iterations=3, geometry="coverslip", memory="4M", record=record)
    assert record["chunks"] > 1 and abs(cut - whole).max() < 1e-3 * whole.max()
    part = restore(image, iterations=3, geometry="coverslip", crop="0:18,:,0:36")
    assert abs(signal.correlate(whole, part, "valid")).max() == pytest.approx((part**2).sum(), rel=0.02)


def test_without_a_voxel_size_the_message_says_so():
    with pytest.raises(parfocal.UsageError, match="step of the scan"):
        filters.deskew(np.ones((4, 4, 4)), 30)


@pytest.mark.skipif("PARFOCAL_TEST_DATA" not in os.environ, reason="PARFOCAL_TEST_DATA is not set.")
def test_a_real_lattice_stack_with_a_late_shutter():
    folder = Path(os.environ["PARFOCAL_TEST_DATA"]) / "real/lattice"
    result = restore(folder / "raw.tif", psf=folder / "psf.tif", psf_voxel_size=None)[0, 0]
    theirs = tifffile.imread(folder / "decon-x16.tif")[6:80, :, :470].astype("f4")
    blurred = (ndimage.gaussian_filter(volume, 1).ravel() for volume in (result[6:80, :, :470], theirs))
    assert np.corrcoef(*blurred)[0, 1] > 0.95
    light = result[2:10].sum((1, 2))
    assert light.max() < 1.25 * light.min()


@pytest.mark.parametrize("flag", ["--geometry=coverslip", "--skew-axis=y"])
def test_a_geometry_or_an_axis_without_an_angle_is_refused(cli, tmp_path, noisy, flag):
    parfocal.write(tmp_path / "plain.tif", noisy((9, 24, 24)))
    assert "angle of its skew" in str(cli("deconvolve", "plain.tif", "--psf=plain.tif", flag, status=2)["error"])


def test_a_wrong_lean_is_seen_behind_an_empty_channel(cli, tmp_path):
    z, y, x = np.mgrid[:40, :48, :64]
    rods = sum(
        np.exp(-((x + 2.56 * (z - at) - 32) ** 2 + (y - at) ** 2) / 4 - (z - at) ** 2 / 18) for at in (12, 20, 28)
    )
    stack = np.random.default_rng(1).poisson(20 + np.stack([0 * rods, 2000 * rods])).astype("u2")
    parfocal.write(tmp_path / "two.tif", stack[None])

    def warns(angle):
        flags = ["--voxel-size=0.3,0.1,0.1", f"--skew-deg={angle}", "--overwrite"]
        return "skew-contradicted" in str(cli("filter", "deskew", "two.tif", "-o", "upright.tif", *flags)["warnings"])

    assert [warns(31.5), warns(148.5)] == [False, True]
