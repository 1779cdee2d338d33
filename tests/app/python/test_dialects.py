"""Files that bend their format, as real programs write them, are read right or refused."""

import json

import makers
import numpy as np
import pytest
import tifffile

import parfocal

STACK = makers.sample((5, 6, 7))


def ome(inside, data=STACK, root="<OME>"):
    xml = f'{root}<Image><Pixels DimensionOrder="XYZCT" SizeZ="5">{inside}</Pixels></Image></OME>'
    return makers.tiff(data, description=xml, metadata=None, photometric="minisblack")


@pytest.mark.parametrize(
    "inside",
    [
        '<TiffData IFD="0" PlaneCount="5"/><MetadataOnly/>',
        "<MetadataOnly/>",
        "".join(f'<TiffData IFD="{z}" FirstZ="{z + 1}" FirstC="1" FirstT="1"/>' for z in range(5)),
    ],
)
def test_ome_as_older_programs_wrote_it(saved, inside):
    assert np.array_equal(parfocal.read(saved(ome(inside)))[0, 0], STACK)


def test_a_file_of_another_acquisition_is_not_taken_into_a_set(saved):
    blocks = "".join(
        f'<TiffData FirstZ="{z}" IFD="0"><UUID FileName="{z}.tif">u{z}</UUID></TiffData>' for z in range(5)
    )
    paths = [saved(ome(blocks, STACK[z], f'<OME UUID="u{z}">'), f"{z}.tif") for z in range(5)]
    assert np.array_equal(parfocal.read(paths[0])[0, 0], STACK)
    saved(ome(blocks, STACK[3], '<OME UUID="other">'), "3.tif")
    with pytest.raises(parfocal.FileError, match=r"3\.tif is not the file"):
        parfocal.read(paths[0])


@pytest.mark.filterwarnings("ignore::parfocal.ParfocalWarning")
def test_nested_zarr_chunks_without_a_stated_separator(tmp_path):
    (tmp_path / "a.zarr/1/0").mkdir(parents=True)
    STACK.tofile(tmp_path / "a.zarr/1/0/0")
    array = {"zarr_format": 2, "shape": [10, 6, 7], "chunks": STACK.shape, "dtype": "<u2", "fill_value": 0}
    (tmp_path / "a.zarr/.zarray").write_text(json.dumps(array))
    assert np.array_equal(parfocal.read(tmp_path / "a.zarr")[0, 0], np.concatenate([0 * STACK, STACK]))


def test_scanimage_with_several_frames_of_each_slice(saved):
    data = makers.sample((5, 3, 2, 6, 7), "i2")  # Z, T, C
    settings = {"hChannels_channelSave": "[1;3]", "hStackManager_numSlices": 5, "hStackManager_stackZStepSize": -0.5}
    settings |= {"hStackManager_framesPerSlice": 6, "hScan2D_logAverageFactor": 2}
    path = saved(makers.scanimage(data.reshape(-1, 6, 7), **settings))
    assert np.array_equal(parfocal.read(path), data.transpose(1, 2, 0, 3, 4))
    assert parfocal.info(path)["voxel_um"][0] == 0.5


def test_scanimage_volumes_with_a_frame_of_flyback(saved):
    data = makers.sample((3, 6, 2, 6, 7), "i2")  # T, Z, C
    settings = {"hChannels_channelSave": "[1 2]", "hStackManager_actualNumSlices": 5, "hFastZ_enable": "true"}
    path = saved(makers.scanimage(data.reshape(-1, 6, 7), **settings, hFastZ_numDiscardFlybackFrames=1))
    assert np.array_equal(parfocal.read(path), data[:, :5].swapaxes(1, 2))


def test_scanimage_without_a_stack_is_a_movie(saved):
    settings = {"hChannels_channelSave": 1, "hStackManager_enable": "false", "hStackManager_numSlices": 5}
    assert parfocal.read(saved(makers.scanimage(STACK, **settings))).shape == (5, 1, 1, 6, 7)


@pytest.mark.parametrize("planes", [3, 4])
def test_planes_that_tifffile_saved_as_colours_are_said_to_be_a_guess(saved, planes):
    path = saved(makers.tiff(STACK[:planes], photometric="rgb", planarconfig="separate"))
    assert [warning["code"] for warning in parfocal.info(path)["warnings"]] == ["axes-assumed"]
    assert np.array_equal(parfocal.read(path, axes="Z")[0, 0], STACK[:planes])


@pytest.mark.parametrize(
    "names",
    [
        [f"a_{z:.2f}um.tif" for z in np.arange(5) / 3 + 9],
        [f"a_{z:g} µm.tif" for z in (-1, -0.5, 0, 0.5, 1)],
        [f"a_{z:+.1f}um.tif" for z in (-1, -0.5, 0, 0.5, 1)],
        [f"a_{z}um.tif" for z in ("0", "0,25", "0,5", "0,75", "1")],
        [f"a_{z}um.tif" for z in ("0", "0p25", "0p5", "0p75", "1")],
        [f"a_{z}nm.tif" for z in range(-400, 401, 200)],
        [f"a_z{z}{ending}" for z, ending in enumerate((".tif", ".TIF", ".Tif", ".tiff", ".tif"))],
    ],
)
def test_folders_of_planes(tmp_path, names):
    for name, plane in zip(names, STACK, strict=True):
        tifffile.imwrite(tmp_path / name, plane)
    assert np.array_equal(parfocal.read(tmp_path)[0, 0], STACK) and not parfocal.info(tmp_path)["warnings"]


@pytest.mark.parametrize("pattern", ["a_pos{}.tif", "drug_{}uM.tif", "drug {}0 nM.tif"])
def test_numbered_positions_and_doses_are_series(tmp_path, pattern):
    for number in (1, 2):
        tifffile.imwrite(tmp_path / pattern.format(number), STACK[number])
    assert parfocal.info(tmp_path)["series"] == 2


def test_two_snapshots_do_not_hide_the_stack_beside_them(tmp_path, cli, psf):
    (tmp_path / "in").mkdir()
    for number in (1, 2):
        tifffile.imwrite(tmp_path / f"in/snap{number}.tif", STACK[number])
    (tmp_path / "in/cell.czi").write_bytes(makers.czi([STACK[None, None]]))
    np.save(tmp_path / "psf.npy", psf)
    assert len(cli("deconvolve", "in", "--psf", "psf.npy", "--device", "cpu", "--iterations", 1)["results"]) == 3
