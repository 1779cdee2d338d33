"""Raw Airyscan files, whose 32 elements make one image."""

import os
from pathlib import Path

import light_sheets
import makers
import numpy as np
import pytest

import parfocal

pytestmark = pytest.mark.filterwarnings("ignore::parfocal.ParfocalWarning")


def test_reassigning_beats_the_restored_plain_sum(saved):
    rng = np.random.default_rng(1)
    elements, truth = light_sheets.airyscan(light_sheets.specimen((20, 96, 96), rng), 300, rng)
    path = saved(light_sheets.airyscan_czi(elements))
    summed = parfocal.read(path)[0, 0]
    assert summed.sum() == pytest.approx(elements.sum(), rel=0.02)
    optics = {"na": 1.4, "immersion_index": 1.515, "emission_nm": 520, "excitation_nm": 488, "pinhole_au": 1.25}
    plain = parfocal.deconvolve(elements.sum(0), voxel_size=light_sheets.AIRYSCAN_VOXEL, device="cpu", **optics)
    ours = parfocal.deconvolve(path, device="cpu")[0, 0]
    assert np.linalg.norm(ours - truth) < np.linalg.norm(plain - truth)


def test_noise_is_summed_where_it_lies(saved):
    elements = np.random.default_rng(1).poisson(3, (32, 3, 40, 44)).astype("u2")
    assert np.array_equal(parfocal.read(saved(light_sheets.airyscan_czi(elements)))[0, 0], elements.sum(0))


@pytest.mark.parametrize(("mode", "count"), [("FastSuperResolution", 16), ("Multiplex4Y", 32)])
def test_other_modes_are_refused_by_name(saved, mode, count):
    settings = f"<AiryscanSettings><Mode>{mode}</Mode></AiryscanSettings><Color>"
    content = light_sheets.airyscan_czi(
        np.ones((count, 2, 8, 8), "u2"), light_sheets.AIRYSCAN_XML.replace("<Color>", settings)
    )
    with pytest.raises(parfocal.FileError, match=mode):
        parfocal.read(saved(content))


def test_the_phases_of_other_kinds_stay_series(saved):
    assert parfocal.info(saved(light_sheets.airyscan_czi(np.ones((5, 2, 8, 8), "u2"), makers.CZI_XML)))["series"] == 5


@pytest.mark.skipif("PARFOCAL_TEST_DATA" not in os.environ, reason="PARFOCAL_TEST_DATA is not set.")
def test_a_real_file_gives_one_image():
    path = Path(os.environ["PARFOCAL_TEST_DATA"]) / "real/files/zeiss-airyscan-raw.czi"
    info = parfocal.info(path)
    assert (info["series"], [channel["modality"] for channel in info["channels"]]) == (1, ["airyscan"] * 4)
    result = parfocal.deconvolve(path, device="cpu")
    assert result.shape == (1, 4, 1, 36, 38) and np.isfinite(result).all()
