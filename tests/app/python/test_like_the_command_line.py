"""Whatever the command line gives, the Python package gives too."""

import json

import numpy as np
import pytest
import tifffile
from scipy import ndimage

import parfocal

pytestmark = pytest.mark.filterwarnings("ignore::parfocal.ParfocalWarning")

SIZE = (0.25, 0.1, 0.1)
OPTICS = {"modality": "widefield", "na": 1.2, "immersion_index": 1.33, "emission_nm": 520}


@pytest.fixture
def files(tmp_path, noisy, psf):
    parfocal.write(tmp_path / "cell.tif", noisy((12, 48, 50)), voxel_size=SIZE)
    parfocal.write(tmp_path / "psf.tif", psf)
    return tmp_path / "cell.tif", tmp_path / "psf.tif"


@pytest.fixture
def wells(tmp_path, noisy):
    with tifffile.TiffWriter(tmp_path / "wells.ome.tif") as writer:
        for seed in range(3):
            writer.write(noisy((6, 30 + seed, 32), seed), metadata={"axes": "ZYX"})
    return tmp_path / "wells.ome.tif"


def test_the_maps_and_the_verdict(tmp_path, cli, files):
    written = cli("deconvolve", files[0], "--psf", files[1], "-o", "out.tif", "--check", "--device", "cpu")
    maps, record = {}, {}
    parfocal.deconvolve(*files, maps=maps, record=record, device="cpu")
    for name, file in (("noise", "out_trust.tif"), ("residual", "out_residual.tif")):
        assert np.array_equal(maps[name], parfocal.read(tmp_path / file))
    assert parfocal.verdict(record) == written["volumes"][0]["verdict"]["text"] != ""
    assert "Richardson" in parfocal.methods_text(parfocal.info(tmp_path / "out.tif")["record"])


@pytest.mark.parametrize("factors", [(1, 1), (500, 1), (500, 0.001)])
def test_16_bits(tmp_path, cli, noisy, files, factors):
    image = (noisy((2, 6, 20, 24)) * np.reshape(factors, (2, 1, 1, 1))).astype(np.float32)
    parfocal.write(tmp_path / "two.tif", image)
    flags = ["--dtype=uint16", "--iterations=5", "--device=cpu"]
    written = cli("deconvolve", "two.tif", "--psf", files[1], "-o", "out.tif", *flags)
    record = {}
    result = parfocal.deconvolve(image, files[1], dtype=np.uint16, iterations=5, device="cpu", record=record)
    np.testing.assert_array_equal(result, parfocal.read(tmp_path / "out.tif")[0], strict=True)
    assert record["output_scale"] == written["output_scale"]


@pytest.mark.parametrize("same", [False, True])
def test_every_series(tmp_path, cli, wells, files, same):
    cli("deconvolve", wells, "--psf", files[1], "-o", "out.tif", "--device=cpu", *["--same-smoothing"][:same])
    record, shares = {}, []
    results = parfocal.deconvolve(
        wells,
        files[1],
        series="all",
        device="cpu",
        same_smoothing=same,
        record=record,
        progress=lambda share, _stage: shares.append(share),
    )
    for result, name in zip(results, ("out.tif", "out_s1.tif", "out_s2.tif"), strict=True):
        assert np.array_equal(result, parfocal.read(tmp_path / name))
    assert len(record["results"]) == 3 and shares == sorted(shares)


def test_a_preset_is_overridden_by_arguments(tmp_path, files):
    (tmp_path / "preset.json").write_text(json.dumps({"method": "rl", "iterations": 7}))
    result = parfocal.deconvolve(*files, preset=tmp_path / "preset.json", iterations=3, device="cpu")
    assert np.array_equal(result, parfocal.deconvolve(*files, method="rl", iterations=3, device="cpu"))


def test_a_distilled_psf_measures_and_aligns_as_its_file_does(tmp_path, cli, noisy):
    points = np.zeros((40, 120, 120))
    points[20, 30::60, 30::60] = 4e5
    pair = [ndimage.gaussian_filter(np.roll(points, shift, 2), (2.2, 1.5, 1.5)) for shift in (0, 2)]
    beads = np.random.default_rng(5).poisson(np.stack(pair) + 20).astype(np.uint16)
    parfocal.write(tmp_path / "beads.tif", beads, voxel_size=SIZE)
    written = cli("psf", "distill", "beads.tif", "--bead-um=0.1", "-o", "psf.tif")
    psf = parfocal.distil_psf(beads, bead_um=0.1, voxel_size=SIZE)
    assert np.array_equal(psf, parfocal.read(tmp_path / "psf.tif")[0]) and psf.voxel_size == pytest.approx(SIZE)
    assert [bead["place"] for bead in psf.report["beads"]] == [bead["place"] for bead in written["beads"]] != []
    assert psf.report["channel_shift_voxels"][1] == pytest.approx([0, 0, 2], abs=0.1)
    assert parfocal.measure_psf(psf)["fwhm_um"] == pytest.approx(written["fwhm_um"])

    image, few = noisy((2, 8, 30, 32)), {"iterations": 4, "device": "cpu", "voxel_size": SIZE}
    right = parfocal.deconvolve(image, tmp_path / "psf.tif", **few)
    parfocal.write(tmp_path / "again.tif", psf)
    for same in (psf, tmp_path / "again.tif"):
        np.testing.assert_allclose(parfocal.deconvolve(image, same, **few), right, rtol=1e-4)
    assert not np.allclose(parfocal.deconvolve(image, psf.values, **few), right, rtol=0.05)


def test_a_psf_is_fitted_to_a_bead(tmp_path, cli):
    bead = parfocal.model_psf((21, 33, 33), voxel_size=SIZE, **OPTICS | {"na": 1.05})
    parfocal.write(tmp_path / "bead.tif", bead, voxel_size=SIZE)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in OPTICS.items()]
    cli("psf", "fit", "bead.tif", "--bead", "--shape=21,33,33", "-o", "fitted.tif", *flags)
    fitted = parfocal.fit_psf(tmp_path / "bead.tif", bead=True, shape=(21, 33, 33), **OPTICS)
    assert np.array_equal(fitted, parfocal.read(tmp_path / "fitted.tif")[0, 0])
    assert fitted.report["fwhm_um"] == pytest.approx(parfocal.measure_psf(bead, voxel_size=SIZE)["fwhm_um"], rel=0.05)


def test_files_go_to_files_whatever_their_names(tmp_path, monkeypatch, files, wells):
    monkeypatch.chdir(tmp_path)
    files[0].rename("-a $b; c.tif")
    report = parfocal.deconvolve_files(["-a $b; c.tif", wells], "--out", files[1], iterations=3, psf_as_is=True)
    assert len(report["results"]) == 4
    right = parfocal.deconvolve("-a $b; c.tif", files[1], iterations=3, psf_as_is=True)
    assert np.array_equal(parfocal.read("--out/-a $b; c_deconvolved.tif"), right)
    with pytest.raises(parfocal.FileError, match=r"1 of 2 images failed.\n.*exists"):
        parfocal.write("new.tif", right)
        parfocal.deconvolve_files(["-a $b; c.tif", "new.tif"], "--out", files[1], iterations=3)
    assert (tmp_path / "--out/new_deconvolved.tif").exists()
    parfocal.deconvolve_files(["new.tif"], "alone", files[1], iterations=3)
    assert (tmp_path / "alone/new_deconvolved.tif").exists()
    with pytest.raises(parfocal.UsageError, match="iterations"):
        parfocal.deconvolve_files("new.tif", iterations=-1)


def test_an_exception_in_the_progress_ends_the_program(tmp_path, files):
    def cancel(_share, _stage):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        parfocal.deconvolve_files(files[0], tmp_path / "out.tif", files[1], iterations=100000, progress=cancel)
    assert not (tmp_path / "out.tif").exists()
