"""Our files in other programs' readers, and theirs in ours."""

import json

import numcodecs
import numpy as np
import pytest
import tifffile
import zarr
from zarr import codecs

import parfocal

POINT = np.ones((1, 1, 1), np.float32)
UNCHANGED = {"iterations": 1, "psf_as_is": True, "background": 0, "saturation": "none", "device": "cpu"}
FLAGS = ["--psf=point.tif", "--iterations=1", "--psf-as-is", "--background=0", "--saturation=none", "--device=cpu"]
pytestmark = pytest.mark.filterwarnings("ignore::parfocal.ParfocalWarning")


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("u2", {}),
        ("f8", {"compressors": None, "chunk_key_encoding": {"name": "v2"}}),
        ("i4", {"compressors": [codecs.BloscCodec(), codecs.Crc32cCodec()]}),
        ("u2", {"compressors": codecs.GzipCodec(), "serializer": codecs.BytesCodec(endian="big")}),
        ("f4", {"filters": [codecs.TransposeCodec(order=(4, 1, 0, 2, 3))]}),
        ("u2", {"shards": (2, 2, 8, 14, 18)}),
        (">u2", {"zarr_format": 2, "order": "F", "compressors": numcodecs.Zlib()}),
        ("u1", {"zarr_format": 2, "compressors": numcodecs.Blosc("lz4"), "fill_value": 7}),
    ],
)
def test_every_usual_zarr_reads_the_same(cli, noisy, ome_zarr, dtype, options):
    data = (noisy((3, 2, 9, 20, 22)) % 256).astype(dtype)
    data[:, :, :4, :7, :9] = options.get("fill_value", 0)
    path = ome_zarr("in.ome.zarr", data, chunks=(2, 1, 4, 7, 9), **options)
    info = cli("info", path, "--stats")
    assert (info["sum"], info["dtype"]) == (data.sum(), data.dtype.name)
    assert info["voxel_um"] == pytest.approx([0.3, 0.1, 0.1])
    result = parfocal.deconvolve(path, POINT, crop=np.s_[3:, 5:, 2:20], **UNCHANGED)
    assert np.allclose(result, data[:, :, 3:, 5:, 2:20], atol=1e-2)


def test_a_damaged_zarr_is_refused_by_name(cli, noisy, ome_zarr):
    path = ome_zarr("in.ome.zarr", noisy((9, 20, 22)), chunks=(4, 7, 9))
    chunk = path / "s0/c/1/1/1"
    chunk.write_bytes(chunk.read_bytes()[:-9])
    assert "chunk 1, 1, 1 cannot be decoded" in cli("info", path, "--stats", status=3)["error"]["message"]
    other = ome_zarr("other.ome.zarr", noisy((9, 20, 22)))
    text = (other / "zarr.json").read_text()
    (other / "zarr.json").write_text(text.replace('"s0"', '"../in.ome.zarr/s0"'))
    assert "outside its own folder" in cli("info", other, status=3)["error"]["message"]


@pytest.fixture
def series(tmp_path, noisy):
    data = noisy((2, 2, 18, 41, 300))
    metadata = {"axes": "TCZYX", "PhysicalSizeX": 0.1, "PhysicalSizeY": 0.1, "PhysicalSizeZ": 0.12}
    tifffile.imwrite(tmp_path / "in.ome.tif", data, metadata=metadata | {"Channel": {"Name": ["DAPI", "GFP"]}})
    tifffile.imwrite(tmp_path / "point.tif", POINT)
    return data


@pytest.mark.parametrize("name", ["out.ome.tif", "out.btf"])
def test_tifffile_reads_our_ome_tiff(tmp_path, cli, series, name):
    cli("deconvolve", "in.ome.tif", "-o", name, *FLAGS)
    with tifffile.TiffFile(tmp_path / name) as file:
        assert (file.is_bigtiff, file.series[0].axes) == (name.endswith("btf"), "TCZYX")
        assert np.allclose(file.asarray(), series, atol=1e-2)
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
    assert (pixels["PhysicalSizeZ"], pixels["Channel"][1]["Name"]) == (0.12, "GFP")


def test_zarr_reads_our_ome_zarr_and_its_pyramid(tmp_path, cli, series):
    cli("deconvolve", "in.ome.tif", "-o", "out.ome.zarr", *FLAGS)
    group = zarr.open_group(tmp_path / "out.ome.zarr", mode="r")
    levels = group.attrs["multiscales"][0]["datasets"]
    assert [group[level["path"]].shape[2:] for level in levels] == [(18, 41, 300), (9, 21, 150), (5, 11, 75)]
    assert levels[1]["coordinateTransformations"][0]["scale"] == [1, 1, 0.24, 0.2, 0.2]
    assert [channel["label"] for channel in group.attrs["omero"]["channels"]] == ["DAPI", "GFP"]
    assert np.allclose(group["0"][...], series, atol=1e-2)
    means = series[..., :40, :].reshape(2, 2, 9, 2, 20, 2, 150, 2).mean((3, 5, 7))
    assert np.allclose(group["1"][..., :20, :], means, atol=1e-2)
    assert json.loads((tmp_path / "out.ome.zarr/0/.zarray").read_text())["compressor"]["id"] == "blosc"


def test_a_zarr_whose_metadata_changed_is_another_input(tmp_path, cli, noisy, ome_zarr):
    path = ome_zarr("in.ome.zarr", noisy((9, 20, 22)))
    tifffile.imwrite(tmp_path / "point.tif", POINT)
    cli("deconvolve", path, "-o", "out.tif", *FLAGS)
    cli("deconvolve", path, "-o", "out.tif", "--resume", *FLAGS)
    (path / "zarr.json").write_text((path / "zarr.json").read_text().replace("300", "500"))
    cli("deconvolve", path, "-o", "out.tif", "--resume", *FLAGS, status=3)
