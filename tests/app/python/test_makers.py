"""The microscope makers' formats, in variants that the real files of the C++ tests do not have."""

import io

import h5py
import imagecodecs
import makers
import mrcfile
import numpy as np
import pytest
import tifffile
from makers import sample

import parfocal

DATA, OTHER, COLOUR = sample(), sample(seed=1), sample((2, 3, 4, 6, 7), "u1")
VOXEL = pytest.approx([0.25, 0.11, 0.11])
WITH_SERIES = {
    "nd2": makers.nd2,
    "nd2 compressed": lambda series: makers.nd2(series, packed=True),
    "nd2 version 2": lambda series: makers.nd2(series, version=2),
    "nd2 without its map": lambda series: makers.nd2(series, mapped=False),
    "czi": makers.czi,
    "czi zstd": lambda series: makers.czi(series, 5),
    "czi mosaic": lambda series: makers.czi(series, 6, mosaic=True),
    "czi without its directory": lambda series: makers.czi(series, listed=False),
    "lif": makers.lif,
    "lif version 1, interleaved": lambda series: makers.lif(series, "STYZXC", version=1),
    "lsm": makers.lsm,
    "lsm lzw": lambda series: makers.lsm(series, "lzw"),
    "micro-manager": makers.micromanager,
    "ndtiff": lambda series: makers.micromanager(series, ndtiff=True),
}
SINGLE = {
    **{f"deltavision {n}": lambda data, n=n: makers.deltavision(data, n, "<><"[n]) for n in range(3)},
    "ics": makers.ics,
    "ics gzip, interleaved": lambda data: makers.ics(data, "TZYXC", zipped=True, endian=">"),
    "imaris": lambda data: makers.imaris(data, chunks=(3, 4, 4), compression="gzip", shuffle=True, fletcher32=True),
    "imaris lz4": lambda data: makers.imaris(data, lz4=True),
    "imaris without chunks": makers.imaris,
}


def channel(path, number=0):
    return {key: value for key, value in parfocal.info(path)["channels"][number].items() if value is not None}


@pytest.mark.parametrize("kind", WITH_SERIES)
def test_each_series_has_its_voxels_and_their_size(saved, holds, kind):
    path = saved(WITH_SERIES[kind]([DATA, OTHER]))
    assert holds(path, DATA) and holds(path, OTHER, series=1)
    assert (parfocal.info(path)["series"], parfocal.info(path)["voxel_um"]) == (2, VOXEL)


@pytest.mark.parametrize("dtype", ["u2", "f4"])
@pytest.mark.parametrize("kind", SINGLE)
def test_a_single_image_has_its_voxels_and_their_size(saved, holds, kind, dtype):
    path = saved(SINGLE[kind](DATA.astype(dtype)))
    assert holds(path, DATA.astype(dtype))
    assert parfocal.info(path)["voxel_um"] == VOXEL


@pytest.mark.parametrize("kind", [*WITH_SERIES, *SINGLE])
def test_a_region_is_that_of_the_whole(saved, kind):
    path = saved(WITH_SERIES[kind]([DATA]) if kind in WITH_SERIES else SINGLE[kind](DATA))
    exact = {"iterations": 1, "background": 0, "saturation": "none", "device": "cpu", "psf_as_is": True}
    with np.testing.suppress_warnings() as quiet:
        quiet.filter(parfocal.ParfocalWarning)
        part = parfocal.deconvolve(path, np.ones((1, 1, 1)), crop=np.s_[1:, 3:5, 2:6], **exact)
    assert np.allclose(part, DATA[:, :, 1:, 3:5, 2:6], atol=0.01)


def test_colour_cameras_give_red_first(saved, holds):
    for content in (makers.nd2([COLOUR], rgb=True), makers.czi([COLOUR], rgb=True), makers.czi([COLOUR], 6, rgb=True)):
        assert holds(saved(content), COLOUR)
        assert channel(saved(content))["color"] == "#FF0000"


@pytest.mark.parametrize("version", [2, 3])
def test_nd2_optics_and_names(saved, version):
    path = saved(makers.nd2([DATA, OTHER], version=version))
    lens = {"modality": "spinning-disk", "na": 1.27, "immersion_index": 1.333, "magnification": 60}
    assert channel(path, 1) == {"name": "dye 1", "color": "#00FF00"} | lens
    assert [parfocal.info(path, series=1)[key] for key in ("series_name", "frame_interval_s")] == ["well 2", 1.5]


def test_the_optics_of_the_other_makers(saved):
    lens = {"na": 1.4, "immersion_index": 1.515, "magnification": 63, "modality": "confocal"}
    assert channel(saved(makers.czi([DATA]))) == lens | {
        "name": "a & b",
        "color": "#00FF00",
        "emission_nm": 520,
        "pinhole_au": 1.2,
    }
    assert channel(saved(makers.lif([DATA], version=1))) == lens | {"color": "#0000FF", "pinhole_um": pytest.approx(95)}
    widefield = {"modality": "widefield", "immersion_index": 1.515, "emission_nm": 525}
    assert channel(saved(makers.lif([DATA])), 1) == widefield | {"name": "GFP", "color": "#00FF00", "na": 1.3}
    assert parfocal.info(saved(makers.lif([DATA])))["series_name"] == "day 1/cell"
    assert channel(saved(makers.deltavision(DATA))) == widefield | {
        "na": 1.42,
        "magnification": 60,
        "excitation_nm": 488,
    }
    assert channel(saved(makers.ics(DATA)), 1) == {
        "modality": "confocal",
        "na": 1.22,
        "sample_index": 1.4,
        "emission_nm": 600,
        "pinhole_au": pytest.approx(2),
    }
    assert channel(saved(makers.imaris(DATA))) == {"name": "dye 0", "color": "#FF8000", "na": 1.3, "emission_nm": 525}


def test_what_some_writers_do_their_own_way(saved, holds, monkeypatch):
    shifted = makers.ics(DATA, "TZYXC").replace(b"scale\t1\t1", b"scale\t1").replace(b"\tundefined", b"")
    assert parfocal.info(saved(shifted))["voxel_um"] == VOXEL
    monkeypatch.setattr(makers, "CZI_XML", makers.CZI_XML.replace("<Scaling>", "<a>" * 70 + "</a>" * 70 + "<Scaling>"))
    assert holds(saved(makers.czi([DATA])), DATA)
    # Bruker's OME-TIFF has MetaMorph's tags too.
    options = {"metadata": {"axes": "TCZYX"}, "photometric": "minisblack", "extratags": [(33629, 5, 1, (0, 1), True)]}
    assert holds(saved(makers.tiff(DATA[:1, :1, :1], ome=True, **options)), DATA[0, 0, 0])
    assert parfocal.info(saved(makers.tiff(DATA[:1, :1, :1], ome=True, **options)))["format"] == "OME-TIFF"


def test_a_metamorph_stack(saved, holds):
    path = saved(makers.stk(DATA[:1, :1]))
    assert holds(path, DATA[0, 0])
    assert parfocal.info(path)["voxel_um"] == VOXEL


@pytest.mark.parametrize("dtype", ["i1", "<i2", ">u2", ">f4", "f2"])
def test_mrc_as_mrcfile_writes_it(tmp_path, holds, dtype):
    data = sample((3, 4, 6, 7), dtype)
    with mrcfile.new(tmp_path / "a", data) as file:
        file.voxel_size = (1100, 1100, 2500)
        file.set_extended_header(np.zeros(33, "V1"))
    assert holds(tmp_path / "a", data[:, None].astype("f4" if dtype == "f2" else dtype[-2:]))
    assert parfocal.info(tmp_path / "a")["voxel_um"] == VOXEL


def test_an_ics_pair_opens_from_either_file(saved, holds):
    header, pixels = makers.ics(DATA).split(b"end\t\n")
    path = saved(header.replace(b"2.0", b"1.0").replace(b"\n", b"\r\n"), "a.ics")
    with pytest.raises(parfocal.FileError, match=r"a\.ids are missing"):
        parfocal.info(path)
    assert holds(saved(pixels, "a.ids"), DATA) and holds(path, DATA)


@pytest.mark.parametrize("shape", [(3, 5, 7), (9, 200, 201)])
def test_imaris_checks_its_checksums(saved, holds, shape):
    data = np.random.default_rng(1).integers(0, 256, (1, 1, *shape), np.uint8)
    content = bytearray(makers.imaris(data, chunks=shape, fletcher32=True))
    assert holds(saved(content), data)
    content[content.index(data[0, 0, 1, 1].tobytes())] ^= 1
    with pytest.raises(parfocal.FileError):
        parfocal.read(saved(content))


def test_imaris_follows_no_link_to_another_file(saved):
    other = saved(makers.imaris(DATA), "other.ims")
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        file["DataSet"] = h5py.ExternalLink(other, "DataSet")
    with pytest.raises(parfocal.FileError, match="not an Imaris image"):
        parfocal.info(saved(buffer.getvalue()))


@pytest.mark.parametrize("dtype", ["u1", ">i2", "<u4", ">f8", "?"])
def test_numpy_in_either_order(saved, holds, dtype):
    for data in (DATA, DATA[0, 0], DATA[0, 0, 0]):
        for order in "CF":
            assert holds(
                saved(makers.npy(data.astype(dtype, order))), data.astype(dtype).astype(dtype[-2:].replace("?", "u1"))
            )


@pytest.mark.parametrize("dtype", ["u1", "u2"])
@pytest.mark.parametrize("samples", [1, 2, 3, 4])
def test_png(saved, holds, dtype, samples):
    data = sample((samples, 1, 9, 11), dtype)
    assert holds(saved(imagecodecs.png_encode(np.moveaxis(data[:, 0], 0, -1).squeeze().copy())), data)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (makers.czi([DATA], 4), r"JPEG XR.*ZEN"),
        (b"\0\0\0\x0cjP  \r\n\x87\n", r"ND2 file from before.*Export it.*Fiji"),
        (b"OLYMPUSRAWFORMAT", r"Olympus OIR.*Export it.*Fiji"),
        (makers.npy(DATA.astype("c8")), r"real numbers.*astype"),
        (makers.npy(np.array([[None]])), r"real numbers"),
        (makers.ics(DATA).replace(b"uncompressed", b"compress"), r"Unix compression.*gzip"),
        (makers.deltavision(DATA)[:12] + b"\4" + makers.deltavision(DATA)[13:], r"complex.*bead"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_variant_that_cannot_be_read_is_refused_by_name_with_a_way_out(saved, content, words):
    with pytest.raises(parfocal.FileError, match=r"image\.dat is .*" + words):
        parfocal.info(saved(content))


@pytest.fixture
def folder(tmp_path):
    def write(pattern, data):
        (tmp_path / "planes").mkdir(exist_ok=True)
        for number, (t, c, z) in enumerate(np.ndindex(data.shape[:3])):
            path = tmp_path / "planes" / pattern.format(t=t, c=c, z=z + 8, n=number)
            path.write_bytes(
                imagecodecs.png_encode(data[t, c, z]) if path.suffix == ".png" else makers.tiff(data[t, c, z])
            )
        return tmp_path / "planes"

    return write


@pytest.mark.parametrize(
    "pattern",
    [
        "day2_z{z}_c{c}_t{t}.tif",
        "T{t:03}Z{z:03}C{c}.TIF",
        "img_channel{c:03}_position000_time{t:09}_z{z:03}.png",
        "a_{n}_t{t}_ch{c:02}_z{z}.tif",
    ],
)
def test_a_folder_of_planes_by_their_tags(folder, holds, pattern):
    path = folder(pattern, DATA)
    (path / "._junk_z1.tif").write_text("from a Mac")
    (path / "notes.txt").write_text("")
    tifffile.imwrite(path / "psf.tif", DATA[0, 0, 0, :3])
    assert holds(path, DATA)
    assert parfocal.info(path)["warnings"] == []


def test_a_folder_without_tags_is_in_natural_order_and_a_gap_is_told(folder, holds, cli):
    path = folder("slice-of-life {z}.tif", DATA[:1, :1])
    assert holds(path, DATA[0, 0])
    tifffile.imwrite(path.parent / "point.tif", np.ones((1, 1), "f4"))
    assert cli("deconvolve", path, "--psf=point.tif", "--iterations=1", "--device=cpu")["output"].endswith(
        "planes_deconvolved.tif"
    )
    (path / "slice-of-life 10.tif").unlink()
    assert [warning["code"] for warning in parfocal.info(path)["warnings"]] == ["axes-assumed", "file-missing"]
    tifffile.imwrite(path / "slice-of-life 10.tif", DATA[0, 0, 0, :3])
    with pytest.raises(parfocal.FileError, match=r"10\.tif differs"):
        holds(path, DATA[0, 0])


@pytest.mark.parametrize(
    "depths", [("-2", "-1", "0", "1"), ("0.25", "0.5", "0.75", "1"), ("-0.5", "0.0", "0.5", "1.0")]
)
def test_depths_may_have_signs_and_decimals(tmp_path, holds, depths):
    for depth, plane in zip(depths, DATA[0, 0], strict=True):
        tifffile.imwrite(tmp_path / f"bead_z{depth}.tif", plane)
    assert holds(tmp_path, DATA[0, 0])
    tifffile.imwrite(tmp_path / "bead.tif", plane)
    assert [warning["code"] for warning in parfocal.info(tmp_path)["warnings"]] == ["left-out"]


def test_wells_are_no_channels_and_time_stamps_no_axis(folder, holds, tmp_path):
    folder("C01_z{z}_w{c}.tif", DATA[:1])
    assert holds(folder("C02_z{z}_w{c}.tif", OTHER[:1]), OTHER[0], series=1)
    for t, c in np.ndindex(3, 2):
        name = f"cell_ch{c}_stack{t:04}_{488 + 72 * c}nm_{900 * t + 7 * c:07}msec.tif"
        tifffile.imwrite(tmp_path / name, DATA[t, c], photometric="minisblack")
    assert holds(tmp_path, DATA)


def test_a_folder_of_positions_of_stacks_and_cut_short(folder, holds, tmp_path):
    folder("a_s1_t{t}_c{c}_z{z}.tif", DATA)
    path = folder("a_s2_t{t}_c{c}_z{z}.tif", OTHER)
    assert holds(path, OTHER, series=1)
    (path / "a_s1_t2_c1_z11.tif").write_bytes(b"II*\0")
    assert holds(path, DATA[:2])
    (tmp_path / "stacks").mkdir()
    for t, c in np.ndindex(3, 2):
        tifffile.imwrite(tmp_path / f"stacks/cell_{t}_w{c}.tif", DATA[t, c], photometric="minisblack")
    assert holds(tmp_path / "stacks", DATA)
