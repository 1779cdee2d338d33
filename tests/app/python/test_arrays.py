import _thread

import numpy as np
import pytest
import tifffile

import parfocal

PLAIN = {"iterations": 8, "method": "rl", "psf_as_is": True, "background": 0, "saturation": "none", "device": "cpu"}


def test_an_array_gives_what_the_command_line_gives_for_its_file(tmp_path, cli, noisy, psf):
    image = noisy((12, 48, 50))
    tifffile.imwrite(tmp_path / "cell.tif", image)
    tifffile.imwrite(tmp_path / "psf.tif", psf)
    written = cli("deconvolve", "cell.tif", "--psf", "psf.tif", "-o", "out.tif", "--device", "cpu")
    record = {}
    result = parfocal.deconvolve(image, psf, device="cpu", record=record)
    assert result.dtype == np.float32
    assert np.array_equal(result, tifffile.imread(tmp_path / "out.tif"))
    assert record["volumes"] == written["volumes"]


@pytest.mark.parametrize(
    "change",
    [
        np.asfortranarray,
        lambda a: a.astype(">u2"),
        lambda a: a.astype("f2"),
        lambda a: a[::-1, :, ::-1].copy()[::-1, :, ::-1],
    ],
)
def test_type_order_and_strides_make_no_difference(noisy, psf, change):
    image = noisy((6, 14, 18))
    assert np.array_equal(parfocal.deconvolve(change(image), psf, **PLAIN), parfocal.deconvolve(image, psf, **PLAIN))


def test_each_channel_and_time_point_is_solved_alone_with_its_psf_at_any_cap(noisy, psf, error):
    image, psfs, record = noisy((2, 2, 6, 40, 50)), [psf, psf[1:-1, ::-1]], {}
    result = parfocal.deconvolve(image, psfs, memory="250K", record=record, **PLAIN)
    assert result.shape == image.shape
    assert record["chunks"] > 1
    for t, c in np.ndindex(2, 2):
        assert error(result[t, c], parfocal.deconvolve(image[t, c], psfs[c], **PLAIN)) < 1e-4
    assert parfocal.deconvolve(image[0, 0, 0], psf[2], **PLAIN).shape == (40, 50)


def test_mistakes_raise_errors_that_name_them(noisy, psf):
    image = noisy((6, 14, 18))
    with pytest.raises(parfocal.UsageError, match="nearest is 'iterations'"):
        parfocal.deconvolve(image, psf, iteration=3)
    with pytest.raises(parfocal.UsageError, match="complex"):
        parfocal.deconvolve(image + 0j, psf)
    with pytest.raises(parfocal.ResourceError, match="needs at least"):
        parfocal.deconvolve(image, psf, memory=100, device="cpu")
    with pytest.raises(parfocal.FileError, match="does not exist"):
        parfocal.deconvolve("missing.tif", psf)
    with pytest.warns(parfocal.ParfocalWarning, match="NaN"):
        parfocal.deconvolve(np.where(image > 40, np.nan, image), psf, **PLAIN)


def test_ctrl_c_ends_a_run(noisy, psf):
    fractions = []

    def press_once(fraction, _stage):
        fractions.append(fraction)
        if len(fractions) == 20:
            _thread.interrupt_main()

    with pytest.raises(KeyboardInterrupt):
        parfocal.deconvolve(noisy((16, 64, 64)), psf, progress=press_once, **PLAIN | {"iterations": 100000})
    assert fractions == sorted(fractions)
    assert fractions[-1] < 0.5


@pytest.mark.parametrize("name", ["out.tif", "out.ome.tif", "out.ome.zarr"])
def test_an_array_is_written_with_its_type_size_and_names(tmp_path, name):
    image = np.random.default_rng(0).integers(0, 60000, (2, 3, 14, 9)).astype(">u2")[:, ::-1, ::2]
    path, names = tmp_path / name, ["DAPI", 'a <b> & "c"']
    parfocal.write(path, image, voxel_size=(None, 0.1, 0.2), channel_names=names)
    facts = parfocal.info(path)
    assert (facts["dtype"], [channel["name"] for channel in facts["channels"]]) == ("uint16", names)
    assert facts["voxel_um"] == [None, pytest.approx(0.1), pytest.approx(0.2)]
    with pytest.raises(parfocal.FileError, match="exists"):
        parfocal.write(path, image + 1)
    assert np.array_equal(parfocal.read(path)[0], image)
    parfocal.write(path, image + 1, overwrite=True)
    assert np.array_equal(parfocal.read(path)[0], image + 1)


def test_writing_says_what_it_cannot_keep(tmp_path):
    with pytest.warns(parfocal.ParfocalWarning, match="rounded to float32") as caught:
        parfocal.write(tmp_path / "fine.tif", np.full((4, 5), 0.1))
    assert caught[0].filename == __file__
    with pytest.raises(parfocal.UsageError, match="2 names"):
        parfocal.write(tmp_path / "named.tif", np.ones((2, 4, 5), np.uint8), channel_names=["a", "b"])
    assert not (tmp_path / "named.tif").exists()


@pytest.mark.parametrize("emission", [[520], [460, 670]])
def test_a_model_is_what_the_command_line_saves(tmp_path, cli, emission):
    optics = {"modality": "widefield", "na": 1.2, "immersion_index": 1.33, "voxel_size": "0.2,0.08,0.08"}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in optics.items()]
    cli("psf", "model", *flags, "--emission-nm", ",".join(map(str, emission)), "--shape", "9,16,17", "-o", "psf.tif")
    model = parfocal.model_psf((9, 16, 17), emission_nm=emission, **optics)
    assert np.array_equal(model, parfocal.read(tmp_path / "psf.tif").squeeze())


def test_a_model_names_what_it_lacks():
    with pytest.raises(parfocal.UsageError, match="emission-nm"):
        parfocal.model_psf((9, 16, 17), modality="widefield", na=1.2, immersion_index=1.33, voxel_size=(0.2, 0.1, 0.1))
    with pytest.raises(parfocal.UsageError, match="Give Z, Y and X"):
        parfocal.model_psf((16, 17))
