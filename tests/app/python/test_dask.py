"""On a real cluster of two processes, on loopback."""

import os
import signal
import time

import distributed
import numpy as np
import pytest
import zarr

import parfocal
import parfocal.dask
from parfocal._tasks import Tasks

pytestmark = pytest.mark.filterwarnings("ignore::parfocal.ParfocalWarning")


@pytest.fixture(scope="module")
def client():
    with parfocal.dask.local_cluster(["cpu", "cpu"]) as cluster, distributed.Client(cluster) as connected:
        yield connected


def read(path):
    return zarr.open_group(path, mode="r")["0"][...]


def wait_for_a_volume(folder):
    deadline = time.monotonic() + 120
    while not list(folder.glob(".*.cluster/*/volume-*")):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_it_is_lazy_and_equals_one_process(client, tmp_path, noisy, psf, ome_zarr):
    image, out = ome_zarr("in.ome.zarr", noisy((3, 2, 12, 48, 50))), tmp_path / "out.ome.zarr"
    work = parfocal.dask.deconvolve(image, out, psf, device="cpu", memory="1M")
    assert os.listdir(tmp_path) == ["in.ome.zarr"]
    record, local = work.compute(), {}
    assert np.array_equal(read(out), parfocal.deconvolve(image, psf, device="cpu", memory="1M", record=local))
    assert record["volumes"] == local["volumes"]
    assert record["chunks"] == local["chunks"] > 1
    assert sorted(os.listdir(tmp_path)) == ["in.ome.zarr", "out.ome.zarr", "out.ome.zarr.json"]
    with pytest.raises(parfocal.FileError, match="already exists"):
        parfocal.dask.deconvolve(image, out, psf)


@pytest.mark.parametrize("chunking", ["auto", "blend"])
def test_a_skewed_series_equals_one_process(client, tmp_path, noisy, psf, ome_zarr, chunking):
    image, out = ome_zarr("in.ome.zarr", noisy((2, 1, 12, 48, 50))), tmp_path / "out.ome.zarr"
    settings = {"skew_deg": 32, "geometry": "coverslip", "iterations": 3, "chunking": chunking, "memory": "1M"}
    parfocal.dask.deconvolve(image, out, psf, device="cpu", **settings).compute()
    assert np.array_equal(read(out), parfocal.deconvolve(image, psf, device="cpu", **settings))


def test_a_bleaching_series_has_one_result_in_every_front_end(client, tmp_path, cli, psf):
    """Its light falls by a sixth a frame, and each frame leans on the one before it."""
    fading = (5 / 6) ** np.arange(8).reshape(-1, 1, 1, 1, 1)
    specimen = 150 + 900 * (np.random.default_rng(1).random((12, 48, 50)) < 0.02)
    image, out = tmp_path / "in.tif", tmp_path / "out.ome.zarr"
    parfocal.write(image, np.random.default_rng(2).poisson(specimen * fading).astype(np.uint16))
    parfocal.write(tmp_path / "psf.tif", psf)
    record = parfocal.dask.deconvolve(image, out, psf, device="cpu").compute()
    by_command = cli("deconvolve", image, "--psf", "psf.tif", "--device=cpu", "-o", "command.tif")
    assert [volume["followed"] for volume in by_command["volumes"]] == [False] + [True] * 7
    assert record["volumes"] == by_command["volumes"]
    assert np.array_equal(read(out), parfocal.read(tmp_path / "command.tif"))
    assert np.array_equal(read(out), parfocal.deconvolve(image, psf, device="cpu"))


def test_the_workers_share_one_smoothing_as_the_command_line_does(client, tmp_path, noisy, psf):
    image, out, local = tmp_path / "in.tif", tmp_path / "out.ome.zarr", {}
    parfocal.write(image, noisy((2, 2, 12, 40, 40)) // np.array([1, 8], np.uint16).reshape(2, 1, 1, 1))
    record = parfocal.dask.deconvolve(image, out, psf, device="cpu", same_smoothing=True).compute()
    assert np.array_equal(read(out), parfocal.deconvolve(image, psf, device="cpu", same_smoothing=True, record=local))
    assert len({volume["smoothing"] for volume in record["volumes"] + local["volumes"]}) == 1


@pytest.mark.parametrize("modality", ["confocal", "widefield"])
def test_one_volume_is_blended_across_the_workers(client, tmp_path, noisy, ome_zarr, error, modality):
    image, out = ome_zarr("in.ome.zarr", noisy((20, 270, 300))), tmp_path / "out.ome.zarr"
    optics = {"modality": modality, "na": 1.2, "immersion_index": 1.33, "emission_nm": 520, "excitation_nm": 488}
    settings = optics | {"device": "cpu", "memory": "20M", "chunking": "blend", "iterations": 6, "crop": ":,5:,:"}
    record, local = parfocal.dask.deconvolve(image, out, **settings).compute(), {}
    assert error(read(out), parfocal.deconvolve(image, record=local, **settings)) < 1e-4
    assert record["chunks"] == local["chunks"] > 2
    assert sum(device["tasks"] for device in record["devices"]) == record["chunks"]
    assert record["volumes"][0]["overlap_mismatch"] == pytest.approx(local["volumes"][0]["overlap_mismatch"], rel=0.5)


def test_a_worker_that_is_killed_loses_nothing(client, tmp_path, noisy, psf, ome_zarr):
    image, out = ome_zarr("in.ome.zarr", noisy((10, 1, 16, 64, 64))), tmp_path / "out.ome.zarr"
    victim = next(iter(client.run(os.getpid).values()))
    future = client.compute(parfocal.dask.deconvolve(image, out, psf, device="cpu", iterations=300))
    wait_for_a_volume(tmp_path)
    assert not out.exists()
    os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
    record = future.result(timeout=300)
    assert len(record["volumes"]) == 10
    assert {device["worker"] for device in record["devices"]} <= {"0", "1"}
    assert np.array_equal(read(out), parfocal.deconvolve(image, psf, device="cpu", iterations=300))
    client.wait_for_workers(2)


def test_a_run_that_failed_is_resumed(client, tmp_path, noisy, psf, ome_zarr):
    data = noisy((4, 1, 8, 32, 32))
    image, out = ome_zarr("in.ome.zarr", data), tmp_path / "out.ome.zarr"
    work = parfocal.dask.deconvolve(image, out, psf, device="cpu", iterations=5)
    first = next(key for key in work.dask if key.startswith("solve"))
    client.get(dict(work.dask), first)
    (marker,) = tmp_path.glob(".*.cluster/*/volume-*")
    marker.write_text(marker.read_text().replace('"hot_pixels": 0', '"hot_pixels": 99'))

    with pytest.raises(parfocal.FileError, match="have changed"):
        parfocal.dask.deconvolve(image, out, psf, device="cpu", iterations=6, resume=True).compute()
    with pytest.raises(parfocal.FileError, match="resume=True"):
        parfocal.dask.deconvolve(image, out, psf, device="cpu", iterations=5).compute()
    record = parfocal.dask.deconvolve(image, out, psf, device="cpu", iterations=5, resume=True).compute()
    assert parfocal.dask.deconvolve(image, out, psf, device="cpu", iterations=5, resume=True).compute() == record
    assert record["volumes"][0]["hot_pixels"] == 99
    assert np.array_equal(read(out), parfocal.deconvolve(data, psf, device="cpu", iterations=5))


def test_tasks_that_run_late_or_twice_harm_no_result(tmp_path, noisy, psf, ome_zarr):
    image, out = ome_zarr("in.ome.zarr", noisy((8, 32, 32))), tmp_path / "out.ome.zarr"
    stale, fresh = (Tasks.of(image, out, psf, None, "cpu", None, True, False, {"iterations": n}) for n in "25")
    stale.prepare()
    fresh.prepare()
    with pytest.raises(parfocal.FileError, match="taken over"):
        stale.solve((0, 0), None)
    records = [fresh.solve((0, 0), None)]
    record, result = fresh.publish(records), read(out)
    fresh.prepare()
    fresh.solve((0, 0), None)
    assert fresh.publish(records) == record
    assert np.array_equal(read(out), result)
    assert result.max() > 0
