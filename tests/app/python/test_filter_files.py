"""Filters from file to file, and as steps before a deconvolution."""

import json
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy import ndimage

import parfocal
from parfocal import filters

PLAIN = {"iterations": 6, "method": "rl", "psf_as_is": True, "background": 0, "device": "cpu"}


@pytest.fixture
def stack(tmp_path, noisy):
    image = noisy((2, 3, 6, 40, 50))
    parfocal.write(tmp_path / "in.ome.tif", image, voxel_size=(0.3, 0.1, 0.1), channel_names=["a", "b", "c"])
    return image


def test_each_filter_writes_what_python_gives(tmp_path, cli, stack, psf, device):
    flat = np.linspace(500, 900, 2000, dtype=np.float32).reshape(40, 50)
    for name, values in {"k.tif": psf, "line.tif": psf[2, 3:4], "flat.tif": flat, "dark.tif": flat / 99}.items():
        parfocal.write(tmp_path / name, values)
    on = {"device": device}
    for flags, right in {
        "convolve --kernel k.tif --mode wrap --method direct": filters.convolve(
            stack, psf, mode="wrap", method="direct", **on
        ),
        "correlate --kernel line.tif --axes Z,X": filters.correlate(stack, psf[2, 3], axes="ZX", **on),
        "blur --sigma 0.5,2,2": filters.blur(stack, (0.5, 2, 2), **on),
        "blur --box 3 --axes yx": filters.blur(stack, box=(1, 3, 3), **on),
        "shift --by -1,0,0.5 --by 0,0;1,1": filters.shift(stack, [(-1, 0, 0.5), (0, 0, 0), (0, 1, 1)], **on),
        "flat-field --flat flat.tif --dark dark.tif": filters.flat_field(stack, flat, flat / 99, **on),
        "double-flat-field --sigma 3": filters.double_flat_field(stack, 3, **on),
        "dilate-labels --radius 2": stack,
        "blur --sigma 1 --crop 1:3,5:,:9 --channels 2": filters.blur(stack, 1, **on)[:, 1:2, 1:3, 5:, :9],
    }.items():
        record = cli("filter", *flags.split(), "in.ome.tif", "-o", "out.ome.tif", "--overwrite", "--device", device)
        np.testing.assert_allclose(parfocal.read(tmp_path / "out.ome.tif"), right, rtol=1e-6, strict=True)
        assert record == json.loads((tmp_path / "out.ome.tif.json").read_text())
    facts = parfocal.info(tmp_path / "out.ome.tif")
    assert facts["voxel_um"] == pytest.approx([0.3, 0.1, 0.1]) and facts["channels"][0]["name"] == "b"
    released = json.loads((Path(__file__).parents[2] / "fixtures/filter-record-1.json").read_text())
    assert record["format"] == 1 and released.keys() <= record.keys() and released["options"] == record["options"]


def test_ctf_takes_the_pixel_size_from_the_file(tmp_path, cli, stack):
    flags = "--energy-kev 20 --distance-m 0.001 --delta-beta 50 --device cpu".split()  # noqa: SIM905
    assert cli("filter", "ctf", "in.ome.tif", "-o", "out.tif", *flags)["warnings"][0]["code"] == "not-flat-fielded"
    with pytest.warns(parfocal.ParfocalWarning):
        right = filters.ctf(stack, energy_kev=20, distance_m=0.001, delta_beta=50, pixel_um=0.1, device="cpu")
    np.testing.assert_allclose(parfocal.read(tmp_path / "out.tif"), right, atol=1e-5 * np.abs(right).max())


def test_compressed_input_goes_through_scratch_files(tmp_path, cli, noisy):
    image = noisy((20, 100, 120))
    tifffile.imwrite(tmp_path / "in.tif", image, compression="zlib", tile=(32, 32))
    record = cli("filter", "blur", "in.tif", "-o", "out.ome.zarr", "--sigma=9", "--host-memory=1M", "--device=cpu")
    assert record["chunks"] > 1 and record["peak_device_bytes"] <= 1 << 18
    np.testing.assert_allclose(
        parfocal.read(tmp_path / "out.ome.zarr")[0, 0], ndimage.gaussian_filter(1.0 * image, 9), rtol=1e-5
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.tif", "out.ome.zarr", "out.ome.zarr.json"]


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("samples", [1, 2, 3, 4])
def test_a_png_keeps_its_type_and_transparent_pixels_lend_no_colour(tmp_path, cli, device, dtype, samples):
    picture = np.random.default_rng(samples).integers(0, np.iinfo(dtype).max, (20, 30, samples), dtype)
    weights = np.ones(picture.shape)
    if samples % 2 == 0:
        picture[:, 12:, -1] = 0
        weights[..., :-1] = picture[..., -1:]
    imagecodecs.imwrite(tmp_path / "in.png", picture)
    cli("filter", "blur", "in.png", "-o", "out.png", "--sigma", 1.5, "--device", device)
    cover = ndimage.gaussian_filter(weights, (1.5, 1.5, 0))
    right = np.divide(ndimage.gaussian_filter(picture * weights, (1.5, 1.5, 0)), cover, out=0 * cover, where=cover > 0)
    written = imagecodecs.imread(tmp_path / "out.png").reshape(picture.shape)
    assert written.dtype == dtype and np.abs(written - right).max() <= 0.52
    if samples % 2 == 0:
        np.testing.assert_allclose(filters.blur(picture, 1.5, alpha=True, device=device), right, rtol=1e-5)


def test_a_png_of_one_bit_keeps_its_white_and_a_transparent_colour_is_transparent(tmp_path, cli):
    left = np.broadcast_to(np.arange(30) < 15, (8, 30))
    Image.fromarray(left).save(tmp_path / "bit.png")
    Image.fromarray(np.where(left[..., None], (0, 90, 0), (200, 55, 0)).astype("u1")).save(
        tmp_path / "key.png", transparency=(200, 55, 0)
    )
    for name in ("bit", "key"):
        cli("filter", "blur", f"{name}.png", "-o", f"{name}-out.png", "--box", 3)
    assert imagecodecs.imread(tmp_path / "bit-out.png")[0, 13:17].tolist() == [255, 170, 85, 0]
    assert imagecodecs.imread(tmp_path / "key-out.png")[0, 15].tolist() == [0, 90, 0, 85]
    refusal = cli("filter", "blur", "key.png", "-o", "two.png", "--box", 3, "--channels", "1,2", status=2)
    assert "opacity" in refusal["error"]["message"]


def test_what_would_be_lost_is_refused_or_told(tmp_path, cli):
    imagecodecs.imwrite(tmp_path / "in.png", np.full((8, 9), 200, np.uint8))
    parfocal.write(tmp_path / "k.tif", np.ones((1, 2), np.float32))
    assert (
        cli("filter", "convolve", "in.png", "--kernel", "k.tif", "-o", "twice.png")["warnings"][0]["code"]
        == "values-changed"
    )
    for flags, status, words in [
        ("flat-field --flat in.png -o out.png", 2, "would be lost"),
        ("convolve --kernel k.tif -o k.tif --overwrite", 3, "input"),
        ("convolve --kernel none.tif -o out.tif", 3, "none.tif"),
        ("blur --sigma 1 -o twice.png", 3, "exists"),
        ("blur --sigma 1;2 -o out.tif", 2, "--sigma"),
        ("shift -o out.tif", 2, "parfocal filter shift --help"),
    ]:
        assert words in cli("filter", *flags.split(), "in.png", status=status)["error"]["message"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.png", "k.tif", "twice.png", "twice.png.json"]


def test_corrections_come_before_a_deconvolution(tmp_path, cli, stack, psf, error):
    flat = np.linspace(500, 900, 2000, dtype=np.float32).reshape(40, 50)
    flat[7, 9] = 0
    parfocal.write(tmp_path / "My 'Flat' | 1.tif", flat)
    parfocal.write(tmp_path / "psf.tif", psf)
    shifts, ceiling = [(0, 0, 0), (0.5, 1, -2.25), (0, -3, 0)], np.sort(stack.ravel())[-20]
    corrected = np.where((stack >= ceiling) | (flat == 0), np.nan, stack * flat[flat > 0].mean() / np.maximum(flat, 1))
    corrected = np.where(filters.shift(np.ones(stack.shape), shifts) < 0.999, np.nan, filters.shift(corrected, shifts))
    with pytest.warns(parfocal.ParfocalWarning):
        right = parfocal.deconvolve(corrected, psf, crop=":,4:30,:", saturation="none", **PLAIN)

    steps = ["flat-field --flat \"My 'Flat' | 1.tif\" --keep-counts", "shift --by 0,0 --by=0.5,1,-2.25;-3,0"]
    flags = [f"--{name.replace('_', '-')}={value}".lower() for name, value in PLAIN.items()]
    flags += [f"--before={step}" for step in steps] + [f"--saturation={ceiling}", "--crop=:,4:30,:"]
    record = cli("deconvolve", "in.ome.tif", "--psf", "psf.tif", "-o", "out.ome.tif", *flags)
    assert "dead-pixels" in [warning["code"] for warning in record["warnings"]]
    assert error(parfocal.read(tmp_path / "out.ome.tif"), right) < 1e-5
    cli("deconvolve", "--settings", "out.ome.tif.json", "-o", "again.ome.tif", "--memory", "300K")
    assert error(parfocal.read(tmp_path / "again.ome.tif"), right) < 1e-4
    refusal = cli("deconvolve", "--settings", "out.ome.tif.json", "-o", "My 'Flat' | 1.tif", "--overwrite", status=3)
    assert "input" in refusal["error"]["message"]


def test_the_mean_of_a_double_flat_field_is_that_of_the_whole_series(stack, psf, error):
    part = {"times": 2, "channels": 3, "saturation": "none", **PLAIN}
    result = parfocal.deconvolve(stack, psf, before=["shift --by 0,0", "double-flat-field --sigma 4"], **part)
    assert error(result, parfocal.deconvolve(filters.double_flat_field(stack, 4), psf, **part)) < 1e-5
    for steps, words in [
        ("blur --sigma 1", "no correction"),
        ("shift", "is missing"),
        ("shift --by '1,1", "quote"),
        ("shift --to 1", "no option"),
    ]:
        with pytest.raises(parfocal.UsageError, match=words):
            parfocal.deconvolve(stack, psf, before=steps)
