import _thread
import re
from pathlib import Path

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


@pytest.mark.filterwarnings("ignore::parfocal.ParfocalWarning")
def test_the_examples_of_the_manual_run(tmp_path, cli, monkeypatch):
    cli("simulate", "-o", ".", "--shape=12,48,48")
    monkeypatch.chdir(tmp_path)
    page = (Path(__file__).parents[3] / "docs/scripting.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})
