"""DataArrays and Dask arrays give what their files give, and come back as they came."""

import json
import pickle

import dask
import dask.array as da
import distributed
import numpy as np
import pytest
import xarray as xr
from scipy import ndimage

import parfocal
from parfocal import filters

pytestmark = pytest.mark.filterwarnings("ignore::parfocal.ParfocalWarning")

FEW = {"iterations": 4, "device": "cpu"}
OPTICS = {"modality": "widefield", "na": 1.2, "immersion_index": 1.33}
SIZE = (0.3, 0.1, 0.1)


def labelled(values, dims, size=SIZE, **coords):
    array = xr.DataArray(values, coords, tuple(dims))
    steps = dict(zip("zyx", size, strict=True))
    return array.assign_coords({dim: steps[dim] * np.arange(array.sizes[dim]) for dim in dims if dim in steps})


@pytest.fixture
def movie(tmp_path, noisy):
    """A file of three time points and two channels that states all of its optics."""
    stated = {key: ("c", [value] * 2) for key, value in OPTICS.items()}
    image = labelled(noisy((3, 2, 8, 40, 44)), "tczyx", c=["DAPI", "GFP"], emission_nm=("c", [460, 610]), **stated)
    image = image.assign_coords(t=("t", [0, 2.5, 5], {"units": "s"}), color=("c", ["#0000FF", "#00FF00"]))
    parfocal.write(tmp_path / "movie.ome.tif", image)
    return tmp_path / "movie.ome.tif"


def test_labels_go_into_a_file_and_come_out_of_it(movie):
    facts = parfocal.info(movie)
    assert facts["voxel_um"] == pytest.approx(SIZE) and facts["frame_interval_s"] == 2.5
    assert [(one["name"], one["color"], one["emission_nm"], one["na"]) for one in facts["channels"]] == [
        ("DAPI", "#0000FF", 460, 1.2),
        ("GFP", "#00FF00", 610, 1.2),
    ]
    image = parfocal.open_image(movie)
    assert image.dims == tuple("tczyx") and isinstance(image.data, da.Array)
    assert float(image.sel(c="GFP").emission_nm) == 610 and float(image.z[2]) == pytest.approx(0.6)
    key = np.s_[::-1, 1, 2:7:2, 30:3:-3, 5]
    assert np.array_equal(pickle.loads(pickle.dumps(image))[key], parfocal.read(movie)[key])


@pytest.mark.parametrize("settings", [{}, {"crop": "1:7,4:36,:", "channels": 2, "times": "2-3"}])
def test_a_lazy_result_is_that_of_the_file(movie, settings):
    def refuse(*_arguments, **_keywords):
        raise AssertionError("Nothing may be computed yet.")

    image = parfocal.open_image(movie).transpose("y", "c", "t", "x", "z")
    with dask.config.set(scheduler=refuse):
        result = parfocal.deconvolve(image, device="cpu", **settings)
    assert result.dims == image.dims and isinstance(result.data, da.Array)
    assert np.array_equal(result.transpose(*"tczyx"), parfocal.deconvolve(movie, device="cpu", **settings))
    part = image.isel(z=slice(1, 7), y=slice(4, 36), c=[1], t=[1, 2]) if settings else image
    xr.testing.assert_equal(result.coords.to_dataset(), part.coords.to_dataset())


def test_a_slice_keeps_its_own_optics_and_voxel_size(movie):
    image = parfocal.open_image(movie).isel(t=0, z=slice(None, None, 2)).sel(c="GFP").compute()
    result = parfocal.deconvolve(image, **FEW)
    right = parfocal.deconvolve(image.values, voxel_size=(0.6, 0.1, 0.1), emission_nm=610, **OPTICS, **FEW)
    assert isinstance(result.data, np.ndarray) and np.array_equal(result, right)
    assert json.loads(result.attrs["parfocal_record"])["volumes"][0]["iterations"] == 4


def test_an_array_is_restored_on_a_cluster_of_one_thread(movie):
    image, right = parfocal.open_image(movie), parfocal.deconvolve(movie, **FEW)
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.Client(**options):
        for given in (image, image.persist()):
            assert np.array_equal(parfocal.deconvolve(given, **FEW).compute(), right)


def test_a_lazy_result_is_computed_once_when_it_is_written(tmp_path, noisy, psf):
    image, calls = noisy((6, 20, 24)), []
    lazy = da.from_array(image).map_blocks(lambda block: calls.append(1) or block, meta=image)
    parfocal.write(tmp_path / "out.ome.zarr", parfocal.deconvolve(lazy, psf, **FEW))
    assert np.array_equal(parfocal.read(tmp_path / "out.ome.zarr")[0, 0], parfocal.deconvolve(image, psf, **FEW))
    assert len(calls) == 1


def test_a_chunk_that_fails_leaves_no_file(tmp_path):
    broken = da.zeros((4, 8, 8), chunks=2).map_blocks(lambda block: 1 / 0, meta=np.zeros(0))
    with pytest.raises(parfocal.FileError, match="ZeroDivisionError"):
        parfocal.write(tmp_path / "out.tif", broken)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("coordinate", "size"),
    [
        ((np.arange(8) * 0.25, {}), 0.25),
        ((np.arange(8)[::-1] * 250, {"units": "nm"}), 0.25),
        ((np.arange(8, dtype="f4") * 2.5e-7, {"units": "meters"}), 0.25),
        ((np.arange(8) * 2, {}), None),
        ((np.arange(8) * 2.0, {}), None),
        ((np.arange(8) * 0.5, {"units": "pixels"}), None),
    ],
)
def test_only_lengths_are_taken_for_a_voxel_size(tmp_path, coordinate, size):
    image = xr.DataArray(np.ones((8, 4, 4), np.uint8), {"Z": ("Z", *coordinate)}, tuple("ZYX"))
    parfocal.write(tmp_path / "out.ome.tif", image)
    assert parfocal.info(tmp_path / "out.ome.tif")["voxel_um"] == [pytest.approx(size, 1e-6), None, None]


def test_labels_that_are_ambiguous_are_named(noisy, psf):
    image = labelled(noisy((6, 14, 18)), "zyx")
    for wrong, words in [
        (image.rename(z="well"), "well, y, x"),
        (image.isel(z=[0, 1, 2, 5]), "'z' of `image` is not evenly spaced"),
        (image.assign_coords(x=image.x.assign_attrs(units="inch")), "unit 'inch'"),
        (image.assign_attrs(skew_deg=30)[::-1], "reversed"),
        (image.to_dataset(name="cell"), "one of its arrays: cell"),
    ]:
        with pytest.raises(parfocal.UsageError, match=words):
            parfocal.deconvolve(wrong, psf, **FEW)


def test_a_psf_with_other_coordinates_is_resampled(noisy, psf):
    image, fine = labelled(noisy((6, 14, 18)), "zyx"), (0.2, 0.1, 0.1)
    right = parfocal.deconvolve(image.values, psf, voxel_size=SIZE, psf_voxel_size=fine, **FEW)
    assert np.array_equal(parfocal.deconvolve(image, labelled(psf, "zyx", fine).transpose(), **FEW), right)
    assert not np.allclose(parfocal.deconvolve(image, psf, **FEW), right)


def test_a_deskewed_array_has_the_coordinates_of_its_new_grid(noisy):
    image = labelled(noisy((10, 14, 18)), "zyx").assign_attrs(skew_deg=30, skew_axis="x", owner="lab")
    upright = filters.deskew(image)
    assert np.array_equal(upright, filters.deskew(image.values, 30, voxel_size=SIZE))
    assert float(upright.z[1]) == pytest.approx(0.15) and upright.sizes["x"] > 18
    assert filters.deskew(image[:, 4:9]).y.equals(image.y[4:9])
    assert "skew_deg" not in upright.attrs and upright.attrs["owner"] == "lab"
    for still_skewed in (filters.blur(image, 1), filters.double_flat_field(image)):
        assert still_skewed.attrs["skew_deg"] == 30 and still_skewed.z.equals(image.z)


@pytest.mark.parametrize("mode", ["reflect", "constant"])
def test_filters_go_by_the_names_of_the_dimensions(mode):
    values = np.random.default_rng(4).random((20, 3, 22))
    image = labelled(da.from_array(values), "ytx")
    blurred = filters.blur(image, 1, mode=mode)
    assert blurred.dims == image.dims and isinstance(blurred.data, da.Array) and blurred.x.equals(image.x)
    np.testing.assert_allclose(blurred, ndimage.gaussian_filter(values, (1, 0, 1), mode=mode), atol=1e-5)
    with pytest.raises(parfocal.UsageError, match="letters"):
        filters.blur(image, 1, axes=0)


@pytest.mark.parametrize(
    "call",
    [
        lambda image: filters.blur(image.isel(y=3), (3, 0)),
        lambda image: filters.blur(image.rename(z="t"), (2, 0, 0)),
        lambda image: filters.shift(image.isel(y=3), (2, 0)),
        lambda image: filters.convolve(image.isel(y=3, x=3), [1, 1, 1]),
        lambda image: filters.dilate_labels(image.T, (0, 0, 3)),
        lambda image: filters.flat_field(image.transpose("z", "x", "y"), np.ones((14, 14))),
        lambda image: parfocal.deconvolve(image.T, np.ones((3, 3, 3)), **FEW),
        lambda image: parfocal.deconvolve(image.T, image, mask=image.T.values, **FEW),
    ],
)
def test_what_has_no_names_is_not_guessed_to_lie_along_any_axis(noisy, call):
    with pytest.raises(parfocal.UsageError, match="not clear which"):
        call(labelled(noisy((14, 14, 14)), "zyx"))


def test_a_psf_and_a_mask_are_turned_as_their_coordinates_say(noisy, psf):
    image, lopsided = labelled(noisy((6, 14, 18)), "zyx"), labelled(psf, "zyx")
    mask = (image.x > 0.45) + 0 * image
    right = parfocal.deconvolve(image, lopsided, mask=mask, **FEW)
    assert np.array_equal(parfocal.deconvolve(image, lopsided[::-1], mask=mask.sortby("x", False), **FEW), right)
    np.testing.assert_allclose(parfocal.deconvolve(image[::-1], lopsided, mask=mask, **FEW)[::-1], right, rtol=1e-3)
    with pytest.raises(parfocal.UsageError, match="fall along Z"):
        parfocal.deconvolve(image[::-1], psf, **FEW)
    with pytest.raises(parfocal.UsageError, match="other coordinates along X"):
        parfocal.deconvolve(image[..., :9], psf, mask=mask.isel(x=slice(9, None)), **FEW)


def test_a_psf_serves_the_channels_that_it_was_fitted_to(movie):
    image = parfocal.open_image(movie).isel(t=0).compute()
    psf = parfocal.fit_psf(image, shape=(9, 15, 15))
    both = parfocal.deconvolve(image, psf, **FEW)
    for names in (["GFP", "DAPI"], "GFP"):
        np.testing.assert_allclose(parfocal.deconvolve(image.sel(c=names), psf, **FEW), both.sel(c=names), rtol=1e-4)


def test_a_lazy_result_keeps_its_psf_and_says_that_it_is_a_result(tmp_path, noisy, psf):
    image = labelled(noisy((6, 14, 18)), "zyx")
    right, lazy = parfocal.deconvolve(image, psf, **FEW), parfocal.deconvolve(image.chunk(), psf, **FEW)
    psf[:] = 1
    parfocal.write(tmp_path / "out.tif", lazy)
    assert np.array_equal(parfocal.read(tmp_path / "out.tif")[0, 0], right)
    with pytest.warns(parfocal.ParfocalWarning, match="result of Parfocal"):
        parfocal.deconvolve(tmp_path / "out.tif", psf, **FEW)


def test_a_slice_is_saved_with_its_own_scale_and_no_false_interval(tmp_path, noisy, psf):
    image = labelled(noisy((3, 2, 6, 14, 18)) * np.reshape([500, 0.001], (2, 1, 1, 1)), "tczyx")
    result = parfocal.deconvolve(image.assign_coords(t=("t", [0, 1, 9], {"units": "s"})), psf, dtype="uint16", **FEW)
    scales = json.loads(result.parfocal_record)["output_scale"]
    parfocal.write(tmp_path / "out.ome.tif", result.isel(c=1))
    facts = parfocal.info(tmp_path / "out.ome.tif")
    assert facts["record"]["output_scale"] == scales[1] != scales[0] and facts["frame_interval_s"] is None


def test_a_filter_reads_an_array_on_the_disk_once():
    class OnDisk:
        reads = 0

        def __array__(self, dtype=None, copy=None):
            self.reads += 1
            return np.ones((3, 5, 5))

    image, kernel = OnDisk(), OnDisk()
    filters.convolve(image=image, kernel=kernel)
    filters.blur(image, (1, 1))
    assert (image.reads, kernel.reads) == (2, 1)
