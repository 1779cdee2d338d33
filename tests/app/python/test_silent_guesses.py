"""What a file leaves open, or what has changed beside a result, must be told and not assumed."""

import imagecodecs
import makers
import numpy as np
import pytest
import tifffile
import zarr

import parfocal
from parfocal import filters

DATA = np.arange(10 * 2 * 8 * 8, dtype=np.uint16).reshape(10, 2, 8, 8)


def codes(report):
    return [warning["code"] for warning in report["warnings"]]


def test_a_bare_zarr_array_has_the_axes_that_it_names(tmp_path, holds):
    for name, options in {
        "3.zarr": {"dimension_names": list("zcyx")},
        "2.zarr": {"zarr_format": 2, "attributes": {"_ARRAY_DIMENSIONS": list("ZCYX")}},
    }.items():
        zarr.create_array(tmp_path / name, data=DATA, **options)
        assert holds(tmp_path / name, DATA.swapaxes(0, 1)) and codes(parfocal.info(tmp_path / name)) == []
    zarr.create_array(tmp_path / "bare.zarr", data=DATA, dimension_names=["a", None, "row", "column"])
    assert holds(tmp_path / "bare.zarr", DATA) and codes(parfocal.info(tmp_path / "bare.zarr")) == ["axes-assumed"]


def test_a_flipped_bit_in_the_index_of_a_shard_is_caught(tmp_path):
    zarr.create_array(tmp_path / "a.zarr", data=DATA[0], chunks=(1, 8, 8), shards=(2, 8, 8), compressors=None)
    shard = tmp_path / "a.zarr/c/0/0/0"
    content = bytearray(shard.read_bytes())
    content[-20] ^= 128  # The second plane's offset becomes the first's.
    shard.write_bytes(content)
    with pytest.raises(parfocal.FileError, match="checksum"):
        parfocal.read(tmp_path / "a.zarr")


def test_a_folder_tells_what_its_files_leave_open(tmp_path):
    for name in ("axes", "series", "gaps"):
        (tmp_path / name).mkdir()
    for time, late in enumerate((0, 1, 5, 6)):
        np.save(tmp_path / f"axes/a_t{time}.npy", DATA)
        with tifffile.TiffWriter(tmp_path / f"series/a_t{time}.ome.tif") as file:
            for series in DATA[:2]:
                file.write(series, metadata={"axes": "ZYX"})
        facts = {"axes": "ZYX", "finterval": 2}
        tifffile.imwrite(tmp_path / f"gaps/a_t{late}.tif", DATA[0], imagej=True, metadata=facts)
    assert codes(parfocal.info(tmp_path / "axes")) == ["axes-assumed"]
    assert codes(parfocal.info(tmp_path / "series")) == ["first-series"]
    uneven = parfocal.info(tmp_path / "gaps")
    assert codes(uneven) == ["file-missing"] and uneven["frame_interval_s"] is None


def test_a_folder_of_pictures_keeps_their_transparency(tmp_path):
    picture = np.where(np.arange(10)[:, None] < 5, (255, 0, 0, 255), (0, 255, 0, 0)).astype(np.uint8)
    for z in range(2):
        imagecodecs.imwrite(tmp_path / f"a_z{z}.png", np.stack([picture] * 6))
    assert filters.blur(tmp_path, box=3, axes="X", device="cpu")[0, :3, 0, 3, 5].tolist() == pytest.approx([255, 0, 0])


def test_swapping_equally_long_axes_drops_the_frame_interval(saved):
    path = saved(makers.ics(makers.sample((3, 1, 3, 6, 7))))
    assert parfocal.info(path)["frame_interval_s"] == 1.5
    assert parfocal.info(path, axes="ZCT")["frame_interval_s"] is None


@pytest.fixture
def deconvolve(tmp_path, cli, noisy, psf):
    parfocal.write(tmp_path / "cell.tif", noisy((12, 64, 64)))
    parfocal.write(tmp_path / "psf.tif", psf)
    common = ["deconvolve", "cell.tif", "--psf", "psf.tif", "-o", "out.tif", "--iterations", "2", "--device", "cpu"]
    return lambda *flags, status=0: cli(*common, *flags, status=status)


def test_a_result_is_not_complete_for_another_flat(tmp_path, deconvolve):
    flags = ("--resume", "--before", "flat-field --flat flat.tif")
    parfocal.write(tmp_path / "flat.tif", np.full((64, 64), 1.0, np.float32))
    assert deconvolve(*flags)["seconds"] == deconvolve(*flags)["seconds"]
    parfocal.write(tmp_path / "flat.tif", np.full((64, 64), 2.0, np.float32), overwrite=True)
    assert "exists" in deconvolve(*flags, status=3)["error"]["message"]


def test_the_maps_of_a_replaced_result_are_pointed_out(deconvolve):
    assert "old-maps" not in codes(deconvolve("--check"))
    assert "old-maps" in codes(deconvolve("--overwrite"))


def test_a_channel_that_a_png_takes_for_opacity_is_told(tmp_path, cli, noisy, psf):
    parfocal.write(tmp_path / "two.tif", noisy((2, 1, 24, 24)))
    parfocal.write(tmp_path / "psf.tif", psf[2])
    with pytest.warns(parfocal.ParfocalWarning, match="for opacity"):
        parfocal.write(tmp_path / "two.png", noisy((2, 1, 24, 24)))
    for options, told in (([], True), (["--channels", "2"], False)):
        record = cli("deconvolve", "two.tif", "--psf=psf.tif", "--iterations=2", "-o", "r.png", "--overwrite", *options)
        assert ("channel-as-opacity" in [warning["code"] for warning in record["warnings"]]) == told


def test_a_batch_says_what_it_takes_from_the_record_of_another_image(tmp_path, cli, noisy, psf):
    for name, data in (("a.tif", noisy((6, 24, 24))), ("b.tif", noisy((6, 30, 30))), ("psf.tif", psf)):
        parfocal.write(tmp_path / name, data)
    cli("deconvolve", "a.tif", "--psf=psf.tif", "--iterations=2", "--crop=:,:16,:16", "-o", "first.tif")
    same, other = cli("deconvolve", "a.tif", "b.tif", "--settings=first.tif.json")["results"]
    assert "--crop" not in str(same["warnings"]) and "--crop" in str(other["warnings"])


def test_looking_at_a_folder_does_not_change_its_hash(tmp_path, cli, noisy, psf):
    parfocal.write(tmp_path / "a.ome.zarr", noisy((6, 24, 24)))
    parfocal.write(tmp_path / "psf.tif", psf)
    command = ("deconvolve", "a.ome.zarr", "--psf=psf.tif", "--iterations=1", "--overwrite")
    before = cli(*command)["sha256"]
    (tmp_path / "a.ome.zarr/0/.DS_Store").write_bytes(b"view")
    assert cli(*command)["sha256"] == before
