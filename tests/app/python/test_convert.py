"""What we write, in our own reader and in those of tifffile, ome-types and ome-zarr."""

import itertools
import json
from pathlib import Path

import imagecodecs
import makers
import numpy as np
import ome_types
import pytest
import tifffile
import xmlschema
from makers import sample
from ome_zarr.io import parse_url
from ome_zarr.reader import Reader

import parfocal

ENDINGS = [".tif", ".ome.tif", ".btf", ".ome.zarr"]
NAMES = ["<b>&amp; \"x\" 'y' ]]>", "two\nlines\tµ \U0001f52c"]
DATA = sample()


@pytest.fixture(scope="module")
def schema():
    return xmlschema.XMLSchema(Path(ome_types.__file__).parent / "ome-2016-06.xsd", allow="local")


@pytest.fixture
def original(tmp_path, ome_zarr):
    path = ome_zarr("in.ome.zarr", DATA, zarr_format=2)
    optics = [
        {
            "modality": "confocal",
            "na": 1.2,
            "immersion_index": 1.33,
            "sample_index": 1.4,
            "emission_nm": nm,
            "pinhole_au": 0.8,
        }
        for nm in (520, 610)
    ]
    attributes = json.loads((path / ".zattrs").read_text())
    attributes["omero"] = {
        "channels": [{"label": name, "color": colour} for name, colour in zip(NAMES, ["00FF80", "FF00FF"], strict=True)]
    }
    attributes["parfocal"] = {"names": NAMES, "optics": optics, "bit_depth": 12, "record": {"note": NAMES}}
    attributes["multiscales"][0]["axes"][0]["unit"] = "minute"
    (path / ".zattrs").write_text(json.dumps(attributes))
    return path


@pytest.mark.parametrize(("first", "second"), list(itertools.product(ENDINGS, [".tif", ".ome.tif", ".ome.zarr"])))
def test_all_survives_two_conversions(tmp_path, cli, holds, original, first, second):
    cli("convert", original, "a" + first)
    cli("convert", "a" + first, "b" + second)
    before, after = parfocal.info(original), parfocal.info(tmp_path / ("b" + second))
    assert holds(tmp_path / ("b" + second), DATA)
    assert [channel["name"] for channel in after["channels"]] == NAMES
    assert after["voxel_um"] == pytest.approx(before["voxel_um"])
    for key in ("channels", "optics", "record", "frame_interval_s"):
        assert after[key] == before[key]


@pytest.mark.parametrize("name", ["a.ome.tif", "a.btf"])
def test_ome_tiff_is_valid_and_says_the_same_elsewhere(tmp_path, cli, schema, original, name):
    cli("convert", original, name)
    with tifffile.TiffFile(tmp_path / name) as file:
        assert np.array_equal(file.asarray(), DATA)
        schema.validate(file.ome_metadata)
        ome = ome_types.from_xml(file.ome_metadata)
    pixels = ome.images[0].pixels
    assert [(one.name, one.color.as_hex(), one.emission_wavelength) for one in pixels.channels] == [
        (NAMES[0], "#00ff80", 520),
        (NAMES[1], "#f0f", 610),
    ]
    assert (pixels.physical_size_z, pixels.time_increment, ome.instruments[0].objectives[0].lens_na) == pytest.approx(
        (0.3, 60, 1.2)
    )


def test_imagej_tiff_says_the_same_elsewhere(tmp_path, cli, original):
    cli("convert", original, "a.tif")
    with tifffile.TiffFile(tmp_path / "a.tif") as file:
        assert np.array_equal(file.asarray(), DATA.swapaxes(1, 2))
        about = file.imagej_metadata
    assert (about["Labels"], about["mode"], about["spacing"]) == (NAMES * 12, "composite", pytest.approx(0.3))
    assert list(about["LUTs"][0][:, 255]) == [0, 255, 128]


def test_ome_zarr_says_the_same_elsewhere_and_opens_with_contrast(tmp_path, cli, original):
    cli("convert", original, "a.ome.zarr")
    image = next(iter(Reader(parse_url(tmp_path / "a.ome.zarr"))()))
    assert np.array_equal(image.data[0].compute(), DATA)
    assert image.metadata["channel_names"] == NAMES
    assert image.metadata["coordinateTransformations"][0][0]["scale"] == pytest.approx([60, 1, 0.3, 0.1, 0.1])
    assert 2000 < image.metadata["contrast_limits"][0][1] < 4000


@pytest.mark.parametrize("dtype", ["u1", "i1", "i2", "u4", "i4", "i8", "f4", "f8"])
def test_a_type_is_kept_or_the_change_is_told(tmp_path, cli, saved, schema, dtype):
    data = sample((5, 20, 300), dtype) * np.dtype(dtype).type(
        2**50 + 1 if dtype == "i8" else 1.1 if dtype[0] == "f" else 1
    )
    saved(makers.tiff(data, compression="zlib", tile=(16, 16)))
    for ending in (".tif", ".ome.tif", ".ome.zarr"):
        told = cli("convert", "image.dat", "a" + ending)["warnings"] != []
        found = parfocal.read(tmp_path / ("a" + ending))[0, 0]
        assert told == (found.tolist() != data.tolist())
        assert np.allclose(found, data, rtol=1e-6)
        assert found.dtype == data.dtype or (ending, dtype) in [
            (".tif", "i1"),
            (".tif", "i8"),
            (".tif", "f8"),
            (".ome.tif", "i8"),
        ]
    schema.validate(tifffile.tiffcomment(tmp_path / "a.ome.tif"))


def test_png_takes_one_plane(tmp_path, cli, saved):
    saved(makers.ics(sample((1, 3, 1, 6, 7))))
    cli("convert", "image.dat", "a.png")
    assert np.array_equal(imagecodecs.imread(tmp_path / "a.png"), np.moveaxis(sample((3, 6, 7)), 0, -1))
    assert parfocal.info(tmp_path / "a.png")["voxel_um"][1:] == pytest.approx([0.11, 0.11])
    tifffile.imwrite(tmp_path / "point.tif", np.ones((1, 1), "f4"))
    cli(
        "deconvolve",
        "a.png",
        "--psf=point.tif",
        "--iterations=1",
        "--background=0",
        "--saturation=none",
        "--device=cpu",
        "-o",
        "b.png",
    )
    assert np.array_equal(imagecodecs.imread(tmp_path / "b.png"), imagecodecs.imread(tmp_path / "a.png"))
    assert "one plane" in cli("convert", saved(makers.ics(DATA)), "c.png", status=2)["error"]["message"]
    assert not list(tmp_path.glob("*c.png*"))


@pytest.mark.parametrize("ending", [".tif", ".ome.tif", ".ome.zarr"])
def test_a_result_carries_its_record_which_repeats_the_run(tmp_path, cli, saved, ending):
    saved(makers.lif([sample((20, 1, 3, 12, 12), seed=seed) for seed in (0, 1)]))
    options = ["--series=1", "--axes=ZCT", "--voxel-size=0.25,,", "--emission-nm=520", "--iterations=2", "--device=cpu"]
    record = cli("deconvolve", "image.dat", "-o", "a" + ending, *options)
    assert cli("info", "a" + ending)["record"] == {key: record[key] for key in record.keys() - {"seconds", "output"}}
    again = cli("deconvolve", "--settings", "a" + ending)
    assert again["output"] == "image_s1_deconvolved.tif"
    assert np.array_equal(parfocal.read(tmp_path / again["output"]), parfocal.read(tmp_path / ("a" + ending)))


def test_a_record_too_long_for_its_room_goes_to_the_end(tmp_path, cli, saved, holds):
    saved(makers.ics(DATA[:1, :1]))
    tifffile.imwrite(tmp_path / "point.tif", np.ones((1, 1), "f4"))
    record = cli(
        "deconvolve",
        "./" * 1900 + "image.dat",
        "--psf",
        "./" * 1900 + "point.tif",
        "--iterations=1",
        "--device=cpu",
        "-o",
        "a.tif",
    )
    assert cli("info", "a.tif")["record"] == {key: record[key] for key in record.keys() - {"seconds", "output"}}
    assert holds(tmp_path / "a.tif", tifffile.imread(tmp_path / "a.tif"))


def test_optics_are_dropped_once_another_program_has_changed_the_channels(tmp_path, cli, original, saved):
    cli("convert", original, "a.tif")
    with tifffile.TiffFile(tmp_path / "a.tif") as file:
        about = {"axes": "TZCYX", "Info": file.imagej_metadata["Info"], "Labels": NAMES[::-1] * 12}
    assert (
        parfocal.info(saved(makers.tiff(DATA.swapaxes(1, 2), imagej=True, metadata=about)))["optics"]["emission_nm"]
        is None
    )


def test_annotation_format_1_opens_whole(saved):
    info = "parfocal = " + json.dumps(
        json.loads((Path(__file__).parents[2] / "fixtures/annotation-1.json").read_text())
    )
    found = parfocal.info(
        saved(makers.tiff(DATA[0, 0], imagej=True, metadata={"axes": "ZYX", "Info": info, "Labels": ["GFP"] * 4}))
    )
    assert list(found["optics"].values()) == ["confocal", 1.2, 1.33, 1.4, 520, 488, 0.8, 2, 10, 60, 40, 12]
    assert found["record"]["settings"] == {"iterations": 7}
