"""TIFF in every usual form, as tifffile writes it."""

import itertools
import os
import struct
import uuid

import numpy as np
import pytest
import tifffile
from makers import sample, tiff

import parfocal

GREY = {"photometric": "minisblack"}


def codes(path, **choice):
    return [warning["code"] for warning in parfocal.info(path, **choice)["warnings"]]


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"])
def test_every_layout_codec_and_byte_order_reads_the_same(saved, holds, dtype):
    data = sample((3, 37, 41), dtype) - np.dtype(dtype).type(50 if dtype[0] != "u" else 0)
    codecs = [
        (None, None),
        ("packbits", None),
        *itertools.product(["lzw", "zlib", "zstd", "lzma"], [None, dtype[1] != "8" or dtype == "f8"]),
    ]
    layouts = [{}, {"rowsperstrip": 5}, {"tile": (16, 32)}]
    for (compression, predictor), layout, (order, big) in itertools.product(
        codecs, layouts, [("<", False), (">", False), (">", True)]
    ):
        content = tiff(
            data,
            compression=compression,
            predictor=predictor,
            byteorder=order,
            bigtiff=big,
            metadata=None,
            **layout,
            **GREY,
        )
        assert holds(saved(content), data), (compression, predictor, layout, order, big)


@pytest.mark.parametrize(
    "options",
    [{}, {"compression": "lzw", "predictor": True}, {"tile": (16, 16)}, {"byteorder": ">", "rowsperstrip": 3}],
)
def test_samples_are_channels_whether_interleaved_or_not(saved, holds, options):
    data = sample((3, 2, 20, 22))
    assert holds(saved(tiff(np.moveaxis(data, 0, -1), photometric="rgb", **options)), data)
    path = saved(tiff(np.moveaxis(data, 0, 1), photometric="rgb", planarconfig="separate", **options))
    assert holds(path, data)
    assert [channel["color"] for channel in parfocal.info(path)["channels"]] == ["#FF0000", "#00FF00", "#0000FF"]


def test_unusual_samples_are_widened(saved, holds):
    data = sample((2, 9, 11))
    assert holds(saved(tiff(data, bitspersample=12, **GREY)), data)
    assert holds(saved(tiff(data % 2 == 0, **GREY)), (data % 2 == 0).astype("u1"))
    halves = np.array([[0, 6e-8, -1.5, 65504], [np.inf, np.nan, 0.1, -0.0]], "f2")
    for options in ({}, {"byteorder": ">", "compression": "zlib"}):
        assert holds(saved(tiff(halves, **options)), halves.astype("f4"))
    indices = sample((9, 11), "u1")
    assert holds(saved(tiff(indices, colormap=sample((3, 256)), compression="lzw")), indices)


def test_jpeg_decodes_as_elsewhere_and_jpeg_2000_is_refused_by_name(saved):
    path = saved(tiff(np.indices((3, 32, 48)).sum(0).astype("u1").transpose(1, 2, 0).copy(), compression="jpeg"))
    assert np.abs(np.moveaxis(parfocal.read(path)[0, :, 0], 0, -1) - tifffile.imread(path).astype(int)).max() <= 2
    with pytest.raises(parfocal.FileError, match=r"JPEG 2000 compression.*Fiji"):
        parfocal.info(saved(tiff(sample((32, 32)), compression="jpeg2000")))


@pytest.mark.parametrize("dialect", [{"metadata": None}, {}, {"ome": True}])
@pytest.mark.parametrize("smaller", [{"subifds": 1}, {"subfiletype": 1}, {}])
def test_pyramids_and_thumbnails_are_no_planes(tmp_path, holds, dialect, smaller):
    data, ome = sample((5, 32, 48)), dialect.get("ome", False)
    metadata = {"metadata": dialect.get("metadata", {"axes": "ZYX"})}
    with tifffile.TiffWriter(tmp_path / "a.tif", ome=ome) as file:
        file.write(data, subifds=smaller.get("subifds"), **metadata)
        file.write(
            data[:, ::2, ::2] if "subifds" in smaller else data[0, ::4, ::4],
            subfiletype=len(smaller),
            metadata=None if "metadata" in dialect else {},
        )
    assert holds(tmp_path / "a.tif", data)


@pytest.mark.parametrize("order", ["".join(axes) + "YX" for axes in itertools.permutations("TCZ")])
@pytest.mark.parametrize("ome", [True, False])
def test_axes_may_come_in_any_order(saved, holds, order, ome):
    data = sample()
    assert holds(
        saved(tiff(data.transpose(["TCZYX".index(axis) for axis in order]), ome=ome, metadata={"axes": order}, **GREY)),
        data,
    )


@pytest.mark.parametrize("order", ["TCZYX", "TZYXC", "CTYXZ", "XYZCT", "TYCXZ"])
@pytest.mark.parametrize("samples", [None, "contig", "separate"])
def test_named_axes_count_also_within_a_page(saved, holds, order, samples):
    data = sample()
    options = {"planarconfig": samples, "metadata": {"axes": order}, "compression": "zlib"}
    assert holds(saved(tiff(data.transpose(["TCZYX".index(axis) for axis in order]), **options, **GREY)), data)


@pytest.mark.parametrize(
    ("times", "has"), [(1, lambda t, z: z == 2), (3, lambda t, z: z == 0), (3, lambda t, z: t != 1)]
)
def test_a_channel_that_was_taken_only_now_and_then_is_left_out(saved, holds, times, has):
    data = sample()[:times]
    planes = [(t, c, z) for t, c, z in np.ndindex(data.shape[:3]) if c == 1 or has(t, z)]
    blocks = "".join(
        f'<TiffData IFD="{i}" FirstT="{t}" FirstC="{c}" FirstZ="{z}"/>' for i, (t, c, z) in enumerate(planes)
    )
    xml = f'<Pixels DimensionOrder="XYZCT" SizeZ="4" SizeC="2" SizeT="{times}">{blocks}</Pixels>'
    xml = f"<OME><Image>{xml}</Image></OME>"
    path = saved(tiff(np.array([data[at] for at in planes]), description=xml, metadata=None, **GREY))
    assert holds(path, data[:, 1:])
    assert codes(path) == ["left-out"]


@pytest.mark.parametrize("ome", [True, False])
def test_each_series_is_read_by_its_number(tmp_path, holds, ome):
    first, second, path = sample(), sample((5, 9, 8), "f4"), tmp_path / "a.tif"
    with tifffile.TiffWriter(path, ome=ome) as file:
        file.write(first, metadata={"axes": "TCZYX"}, **GREY)
        file.write(second, metadata={"axes": "ZYX"})
    assert holds(path, first) and holds(path, second, series=1)
    assert (codes(path), codes(path, series=0)) == (["first-series"], [])
    with pytest.raises(parfocal.UsageError, match=r"no series 2.*0 to 1"):
        parfocal.info(path, series=2)


def test_imagej_names_colours_and_stacks_with_one_header(saved, holds):
    data = sample()
    luts = [np.outer(colour, np.arange(256)).astype("u1") for colour in ([0, 1, 1], [1, 0, 0])]
    metadata = {"axes": "TZCYX", "Labels": ["DAPI", "µ"] * 12, "LUTs": luts, "mode": "composite"}
    for options in ({"byteorder": ">"}, {"truncate": True}):
        path = saved(tiff(data.swapaxes(1, 2), imagej=True, metadata=metadata, **options))
        assert holds(path, data)
        assert [(one["name"], one["color"]) for one in parfocal.info(path)["channels"]] == [
            ("DAPI", "#00FFFF"),
            ("µ", "#FF0000"),
        ]


def test_an_imagej_stack_over_4_gb_has_its_last_plane(saved, cli):
    content = tiff(np.zeros((1024, 1024), "u2"), description="ImageJ=1.54\nimages=2100\nslices=2100\n", metadata=None)
    path = saved(content)
    with path.open("r+b") as file:  # Sparse.
        file.seek(len(content) + 2099 * 2**21 - 2)
        file.write(struct.pack("<H", 777))
    exact = {"iterations": 1, "background": 0, "saturation": "none", "device": "cpu", "psf_as_is": True}
    corner = parfocal.deconvolve(path, np.ones((1, 1, 1)), crop=np.s_[2099:, 1022:, 1022:], **exact)
    assert corner.ravel() == pytest.approx([0, 0, 0, 777], abs=0.01)


@pytest.mark.parametrize(
    ("unit", "size"),
    [
        ("um", 1),
        ("micron", 1),
        ("microns", 1),
        ("\\u00B5m", 1),
        ("µm", 1),
        ("\u03bcm", 1),
        ("nm", 1e3),
        ("mm", 1e-3),
        ("cm", 1e-4),
    ],
)
def test_every_spelling_of_a_unit_gives_the_same_size(saved, unit, size):
    texts = [
        f"ImageJ=1.54\nimages=1\nunit={unit}\nspacing={0.3 * size}\n".encode(code, "ignore")
        for code in ["utf-8", "latin-1"][: 1 + (unit == "µm")]
    ]
    sizes = "".join(
        f' PhysicalSize{axis}="{length * size}" PhysicalSize{axis}Unit="{unit}"'
        for axis, length in zip("ZYX", [0.3, 0.1, 0.1], strict=True)
    )
    for text in [*texts, f'<OME><Image><Pixels DimensionOrder="XYZCT"{sizes}/></Image></OME>'.encode()]:
        path = saved(
            tiff(sample((4, 5)), description=text, metadata=None, resolution=(10 / size,) * 2, resolutionunit=1)
        )
        assert parfocal.info(path)["voxel_um"] == pytest.approx([0.3, 0.1, 0.1])


@pytest.mark.parametrize(
    "options",
    [
        {"resolution": (72, 72)},
        {"resolution": (1200, 1200)},
        {"resolution": (118, 118), "resolutionunit": 3},
        {"imagej": True, "metadata": {"unit": "pixel"}},
        {"imagej": True, "resolution": (28.3465, 28.3465), "metadata": {"unit": "cm"}},
        {"imagej": True, "resolution": (300, 300), "metadata": {"unit": "inch"}},
    ],
)
def test_a_print_resolution_is_no_calibration(saved, options):
    assert parfocal.info(saved(tiff(sample((4, 5)), **options)))["voxel_um"] == [None] * 3


@pytest.fixture
def ome_set(tmp_path):
    """A file for each time point."""

    def write(data, master, names=("t0.ome.tif", "t1.ome.tif", "t2.ome.tif")):
        ids = [uuid.UUID(int=t).urn for t in range(3)]
        blocks = "".join(
            f'<TiffData FirstT="{t}" IFD="0" PlaneCount="8"><UUID FileName="{names[t]}">{ids[t]}</UUID></TiffData>'
            for t in range(3)
        )
        image = f'<Image><Pixels DimensionOrder="XYZCT" SizeZ="4" SizeC="2" SizeT="3">{blocks}</Pixels></Image>'
        (tmp_path / "set").mkdir()
        (tmp_path / "set/a.companion.ome").write_text(f'<?xml version="1.0"?>\n<OME>{image}</OME>')
        for t, name in enumerate(names):
            inner = image if master in (None, name) else f'<BinaryOnly MetadataFile="{master}"/>'
            tifffile.imwrite(
                tmp_path / "set" / name,
                data[t],
                description=f'<OME UUID="{ids[t]}">{inner}</OME>',
                metadata=None,
                **GREY,
            )
        return tmp_path / "set"

    return write


@pytest.mark.parametrize("master", [None, "t0.ome.tif", "a.companion.ome"])
def test_an_ome_set_opens_from_any_of_its_files(ome_set, holds, cli, master):
    folder = ome_set(sample(), master)
    for name in ["", *os.listdir(folder)]:
        assert holds(folder / name, sample())
    assert (
        "never replaces an input"
        in cli("convert", folder / "t1.ome.tif", folder / "t2.ome.tif", "--overwrite", status=3)["error"]["message"]
    )
    (folder / "t2.ome.tif").unlink()
    assert holds(folder / "t1.ome.tif", sample()[:2])
    assert codes(folder / "t1.ome.tif") == ["file-missing", "cut-short"]
    (folder / "t0.ome.tif").unlink()
    with pytest.raises(parfocal.FileError, match=r"t0\.ome\.tif is missing"):
        parfocal.info(folder / "t1.ome.tif")


def test_an_ome_set_reads_nothing_outside_its_folder(ome_set):
    folder = ome_set(sample(), None, ("t0.ome.tif", "t1.ome.tif", "../t2.ome.tif"))
    with pytest.raises(parfocal.FileError, match="outside its own folder"):
        parfocal.info(folder / "t0.ome.tif")
    (folder / "t1.ome.tif").unlink()
    (folder / "t1.ome.tif").symlink_to(folder.parent / "t2.ome.tif")
    with pytest.raises(parfocal.FileError, match=r"t1\.ome\.tif, which lies outside"):
        parfocal.info(folder / "t0.ome.tif")


def test_xml_entities_stay_text(saved):
    secret = saved(b"secret", "other.txt")
    doctype = f'<!DOCTYPE OME [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;"><!ENTITY c SYSTEM "{secret.as_uri()}">]>'
    xml = f'{doctype}<OME><Image><Pixels DimensionOrder="XYZCT"><Channel Name="&b;&c;&lt;"/></Pixels></Image></OME>'
    assert (
        parfocal.info(saved(tiff(sample((4, 5)), description=xml, metadata=None)))["channels"][0]["name"] == "&b;&c;<"
    )


def test_the_user_corrects_the_axes(saved, holds):
    data = sample()
    path = saved(
        tiff(
            data.transpose(2, 0, 1, 3, 4),
            imagej=True,
            metadata={"axes": "TZCYX", "spacing": 2, "unit": "um", "Labels": ["a", "b"] * 12},
        )
    )
    assert holds(path, data, axes="zct")
    fixed = parfocal.info(path, axes="ZCT")
    assert (fixed["voxel_um"][0], fixed["channels"][1]["name"]) == (None, "b")
    path = saved(
        tiff(data.swapaxes(1, 2).reshape(-1, 6, 7), imagej=True, metadata={"axes": "ZYX", "spacing": 2, "unit": "um"})
    )
    assert holds(path, data, axes="T3,Z,C2")
    assert parfocal.info(path, axes="T3ZC2")["voxel_um"][0] == 2
    for axes, words in [("ZC5", "24 planes"), ("ZC", "not a value"), ("ZZT", "not a value")]:
        with pytest.raises(parfocal.UsageError, match=words):
            parfocal.info(path, axes=axes)
