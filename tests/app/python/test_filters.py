"""Each filter against its reference, on both back ends."""

import itertools

import numpy as np
import pytest
from scipy import ndimage
from skimage.segmentation import expand_labels

import parfocal
from parfocal import filters

MODES = ["reflect", "nearest", "wrap", "mirror", "constant"]
PADDING = dict(zip(MODES, ["symmetric", "edge", "wrap", "reflect", "constant"], strict=True))


def signed(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape).astype(np.float32)


def close(result, right, tolerance=1e-5):
    assert result.shape == right.shape
    np.testing.assert_allclose(result, right, rtol=0, atol=tolerance * np.nanmax(np.abs(right)))


@pytest.mark.parametrize("method", ["direct", "fft"])
@pytest.mark.parametrize("mode", MODES)
def test_kernels_match_scipy(device, method, mode):
    # Few sizes, since OpenCL compiles a transform for each.
    for shape, size in [((9, 14, 37), (3, 4, 5)), ((14, 37), (4, 5)), ((37,), (5,))]:
        image, kernel = signed(*shape), signed(*size)
        for name in ("convolve", "correlate"):
            record = {}
            result = getattr(filters, name)(image, kernel, mode=mode, method=method, device=device, record=record)
            close(result, getattr(ndimage, name)(image.astype(float), kernel.astype(float), mode=mode))
            assert result.dtype == np.float32 and record["method"] == method
            assert record["devices"][0]["id"] == device


@pytest.mark.parametrize("mode", MODES)
def test_kernels_may_be_larger_than_the_data(device, mode):
    for shape, size in [((3, 4, 5), (11, 20, 24)), ((1, 2, 7), (4, 3, 9)), ((5, 1, 1), (13, 2, 2))]:
        image, kernel = signed(*shape), signed(*size)
        padded = np.pad(image.astype(float), [(k // 2, k - 1 - k // 2) for k in size], PADDING[mode])
        right = np.einsum("zyxijk,ijk->zyx", np.lib.stride_tricks.sliding_window_view(padded, size), kernel)
        for method in ["direct", "fft"] if device == "cpu" else ["auto"]:
            close(filters.correlate(image, kernel, mode=mode, method=method, device=device), right)


def test_axes_place_separate_and_batch_a_kernel(device):
    image, line, plane = signed(3, 2, 6, 11, 13), signed(4), signed(3, 2)
    wide = image.astype(float)
    close(filters.convolve(image, line, device=device), ndimage.convolve1d(wide, line))
    close(filters.convolve(image, plane, device=device), ndimage.convolve(wide, plane[None, None, None]))
    for axes in [(0,), (2,), (1, 4), (2, 3, 4), (3, 0, 1)]:
        right = wide
        for axis in axes:
            right = ndimage.correlate1d(right, line, axis)
        close(filters.correlate(image, line, axes=axes, device=device), right)
    close(
        filters.correlate(image, plane, axes="XZ", device=device), ndimage.correlate(wide, plane.T[None, None, :, None])
    )
    close(
        filters.correlate(image, plane, axes=(0, 3), device=device),
        ndimage.correlate(wide, plane[:, None, None, :, None]),
    )
    close(filters.correlate(image, line[None], axes="ZY", device=device), ndimage.correlate1d(wide, line, 3))
    product = np.einsum("i,j,k->ijk", signed(5), signed(6), signed(7))
    close(filters.convolve(image, product, device=device), ndimage.convolve(wide, product[None, None]))


def test_the_faster_method_is_chosen():
    image, record = signed(40, 90, 90), {}
    for size, method in [(3, "direct"), (15, "fft")]:
        filters.convolve(image, signed(size, size, size), device="cpu", record=record)
        assert record["method"] == method


@pytest.mark.parametrize("method", ["direct", "fft"])
def test_a_nan_spoils_only_what_it_reaches(device, method):
    image, kernel = signed(9, 14, 37), signed(3, 4, 5)
    image[4, 7, 20] = image[0, 0, 1] = np.nan
    kernel[1, 1:3] = 0
    right = ndimage.convolve(image.astype(float), kernel)
    assert 50 < np.isnan(right).sum() < 120
    close(filters.convolve(image, kernel, method=method, device=device), right)


@pytest.mark.parametrize("mode", MODES)
def test_blur_matches_scipy(device, mode):
    image = signed(7, 30, 41) + 3
    wide = image.astype(float)
    for sigma in [0.1, 1.3, (0, 2, 0.7), 12]:
        close(filters.blur(image, sigma, mode=mode, device=device), ndimage.gaussian_filter(wide, sigma, mode=mode))
    for box in [1, 4, (3, 1, 6), 33]:
        close(filters.blur(image, box=box, mode=mode, device=device), ndimage.uniform_filter(wide, box, mode=mode))
    close(filters.blur(image[0], 2, mode=mode, device=device), ndimage.gaussian_filter(wide[0], 2, mode=mode))
    close(filters.blur(image[0, 0], 2, mode=mode, device=device), ndimage.gaussian_filter(wide[0, 0], 2, mode=mode))


def test_blur_leaves_time_and_channels_alone_unless_told(device):
    image = signed(5, 2, 4, 9, 8)
    close(filters.blur(image, 1, device=device), ndimage.gaussian_filter(image, (0, 0, 1, 1, 1)))
    close(filters.blur(image, (1, 0, 0, 2, 0), device=device), ndimage.gaussian_filter(image, (1, 0, 0, 2, 0)))
    close(filters.blur(image, (2, 1), axes="XT", device=device), ndimage.gaussian_filter(image, (1, 0, 0, 0, 2)))


def shifted(volume, by):
    result = np.zeros(volume.shape)
    for corner in itertools.product((0, 1), repeat=3):
        weight = np.prod([s % 1 if up else 1 - s % 1 for s, up in zip(by, corner, strict=True)])
        where = np.indices(volume.shape) + (np.floor(by).astype(int) + corner)[:, None, None, None]
        inside = np.all((where >= 0) & (where < np.reshape(volume.shape, (3, 1, 1, 1))), axis=0)
        result[inside] += weight * volume[tuple(where[:, inside])]
    return result


def test_shift_matches_numpy(device):
    image = signed(2, 3, 4, 10, 21)
    for by in [(0.5, -1.25, 3.1), (0, 0, 0), (-2, 0, 1), (0, 9.5, -20.5)]:
        close(filters.shift(image[0, 0], by, device=device), shifted(image[0, 0], by), 1e-6)
    np.testing.assert_array_equal(filters.shift(image, (0, 2), device=device)[..., :-2], image[..., 2:])
    assert not filters.shift(image, (0, 0, 1e5), device=device).any()
    for axis in range(3):
        each = 2 * signed(image.shape[axis], 3).astype(float)
        right = np.empty(image.shape)
        for at in np.ndindex(image.shape[:3]):
            right[at] = shifted(image[at[:2]], each[at[axis]])[at[2]]
        close(filters.shift(image, each, device=device), right, 1e-6)


def test_a_list_of_shifts_must_say_what_it_is_for():
    image, each = signed(3, 3, 5, 5), [(0, 0), (0, 1), (0, 2)]
    with pytest.raises(parfocal.UsageError, match="--per"):
        filters.shift(image, each)
    np.testing.assert_array_equal(filters.shift(image, each, per="plane")[:, 2, :, 0], image[:, 2, :, 2])
    with pytest.raises(parfocal.UsageError, match="There are 2 shifts"):
        filters.shift(image, each[:2])


def test_flat_field_matches_numpy(device):
    random = np.random.default_rng(3)
    image = random.integers(50, 4000, (2, 3, 4, 10, 21), np.uint16)
    dark = random.integers(90, 110, (10, 21), np.uint16)
    for shape in [(10, 21), (4, 10, 21), (3, 1, 10, 21), image.shape]:
        flat = random.uniform(500, 900, shape).astype(np.float32)
        right = (image - dark.astype(float)) / (flat - dark)
        close(filters.flat_field(image, flat, dark, device=device), right, 1e-6)
    repeats = random.uniform(500, 900, (7, 10, 21))
    gain = repeats.mean(0) - 100
    close(
        filters.flat_field(image, repeats, 100, keep_counts=True, device=device),
        (image - 100.0) / gain * gain.mean(),
        1e-6,
    )


def test_flat_field_tells_of_what_it_cannot_correct(device):
    image, flat = np.full((2, 4, 5), 6.0), np.full((4, 5), 3.0)
    flat[1, 2] = 0
    with pytest.warns(parfocal.ParfocalWarning, match="in 1 pixels"):
        close(filters.flat_field(image, flat, device=device), np.broadcast_to(2 * (flat > 0), image.shape))
    with pytest.raises(parfocal.FileError, match="swapped"):
        filters.flat_field(image, flat, flat + 1, device=device)
    with pytest.raises(parfocal.FileError, match="is 4 x 4 pixels"):
        filters.flat_field(image, flat[:, :4], device=device)


def test_double_flat_field_matches_numpy(device):
    image = np.random.default_rng(4).uniform(100, 200, (3, 2, 4, 12, 21))
    mean = image.mean((0, 2), keepdims=True)
    close(filters.double_flat_field(image, device=device), image / mean, 1e-6)
    pattern = mean / ndimage.gaussian_filter(mean, (0, 0, 0, 2, 2))
    close(filters.double_flat_field(image, 2, device=device), image / pattern, 1e-6)
    with pytest.raises(parfocal.FileError, match="single plane"):
        filters.double_flat_field(image[0, 0, 0], device=device)


def test_ctf_retrieves_a_weak_object(device):
    y, x = np.mgrid[-24:24, -32:32]
    phase = sum(
        -depth * np.exp(-((y - row) ** 2 + (x - column) ** 2) / 18)
        for row, column, depth in [(-4, 8, 0.05), (5, -9, 0.03)]
    )
    squares = np.add.outer(np.fft.fftfreq(48, 1e-6) ** 2, np.fft.fftfreq(64, 1e-6) ** 2)
    propagator = np.exp(-1j * np.pi * (1.239841984e-9 / 20) * 0.02 * squares)
    intensity = np.abs(np.fft.ifft2(np.fft.fft2(np.exp((1j + 1 / 30) * phase)) * propagator)) ** 2
    found = filters.ctf(intensity, energy_kev=20, distance_m=0.02, pixel_um=1, delta_beta=30, device=device)
    close(found, phase, 0.02)
    with pytest.warns(parfocal.ParfocalWarning, match="flat-field first"):
        filters.ctf(900 * intensity, energy_kev=20, distance_m=0.02, pixel_um=1, delta_beta=30, device=device)


def sprinkled(shape, dtype=np.int32):
    random = np.random.default_rng(shape)
    return (random.integers(1, 9, shape) * (random.random(shape) < 0.01)).astype(dtype)


@pytest.mark.parametrize("shape", [(40, 53), (12, 25, 33)])
@pytest.mark.parametrize("radius", [0, 1, 2**0.5, 2.9, 7])
def test_dilation_matches_skimage_ties_aside(device, shape, radius):
    labels = sprinkled(shape)
    grown, right = filters.dilate_labels(labels, radius, device=device), expand_labels(labels, radius)
    assert grown.dtype == labels.dtype
    np.testing.assert_array_equal(grown > 0, right > 0)
    distances = np.stack(
        [ndimage.distance_transform_edt(labels != label) if label in labels else np.ones(shape) for label in range(9)]
    )
    differ = grown != right
    assert np.array_equal(*(np.take_along_axis(distances, one[None], 0)[0][differ] for one in (grown, right)))


def test_dilation_keeps_labels_that_no_float_holds(device):
    labels = sprinkled((5, 20, 20), np.uint64)
    grown = filters.dilate_labels(labels, (1, 3, 3), device=device)
    np.testing.assert_array_equal(grown > 0, expand_labels(labels, 3, spacing=(3, 1, 1)) > 0)
    huge = np.where(labels > 0, labels + np.uint64(2**63), 0)
    np.testing.assert_array_equal(filters.dilate_labels(huge, (1, 3, 3), device=device) % 2**63, grown)
    np.testing.assert_array_equal(filters.dilate_labels(labels > 0, (1, 3, 3), device=device), grown > 0, strict=True)


CHUNKED = {
    "direct": lambda image, **how: filters.convolve(image, signed(3, 4, 5), mode="wrap", method="direct", **how),
    "fft": lambda image, **how: filters.convolve(image, signed(3, 4, 5), mode="mirror", method="fft", **how),
    "blur": lambda image, **how: filters.blur(image, 1, **how),
    "wide blur": lambda image, **how: filters.blur(image, 9, mode="constant", **how),
    "shift": lambda image, **how: filters.shift(image, (1.5, -7.2, 30.1), **how),
    "flat": lambda image, **how: filters.flat_field(image, image[::-1] + 1, image[0] / 9, **how),
    "double flat": lambda image, **how: filters.double_flat_field(image, 2, **how),
    "ctf": lambda image, **how: filters.ctf(
        image[:, :24, :32], energy_kev=20, distance_m=0.02, pixel_um=1, delta_beta=30, **how
    ),
    "labels": lambda image, **how: filters.dilate_labels(sprinkled(image.shape), 3, **how),
}


@pytest.mark.parametrize("name", CHUNKED)
def test_chunks_keep_to_the_memory_and_change_nothing(device, name):
    image, record = 1 + signed(24, 60, 100) / 20, {}
    result = CHUNKED[name](image, device=device, memory="600K", record=record)
    assert record["chunks"] > 1 and 0 < record["peak_device_bytes"] <= 600 << 10
    close(result, CHUNKED[name](image, device="cpu"))


def test_too_little_memory_names_what_is_needed(device):
    with pytest.raises(parfocal.ResourceError, match=r"needs [\d.]+ [KM]iB on"):
        filters.convolve(signed(30, 30, 30), signed(25, 25, 25), memory="20K", device=device)


def test_complex_input_is_filtered_by_parts_or_refused_by_name(device):
    image, kernel = signed(6, 9, 8) + 1j * signed(6, 9, 8, seed=1), signed(3, 2, 3) + 1j * signed(3, 2, 3, seed=1)
    for name in ("convolve", "correlate"):
        for values, weights in [(image, kernel), (image, kernel.real), (image.real, kernel)]:
            result = getattr(filters, name)(values, weights, device=device)
            assert result.dtype == np.complex64
            close(result, getattr(ndimage, name)(values, weights))
    line = kernel[0, 0]
    close(filters.convolve(image, line, axes="YX", device=device), ndimage.convolve(image, np.outer(line, line)[None]))
    close(filters.blur(image, 1, device=device), ndimage.gaussian_filter(image, 1))
    close(filters.shift(image, (0, 0, 1), device=device)[..., :-1], image[..., 1:])
    for name, call in {
        "flat-field": lambda: filters.flat_field(image, image.real),
        "double-flat-field": lambda: filters.double_flat_field(image),
        "dilate-labels": lambda: filters.dilate_labels(image, 1),
        "ctf": lambda: filters.ctf(image, energy_kev=1, distance_m=1, delta_beta=1, pixel_um=1),
    }.items():
        with pytest.raises(parfocal.UsageError, match=f"{name} is not linear"):
            call()


@pytest.mark.parametrize("dtype", ["u1", ">i2", "f2", ">f8", "?", "i8"])
def test_any_type_and_layout_gives_the_same(dtype):
    image = (np.abs(signed(8, 12, 14)) * 9).astype(dtype)[::-2, :, ::3].T
    np.testing.assert_array_equal(filters.blur(image, 1), filters.blur(np.ascontiguousarray(image, np.float32), 1))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda image: filters.blur(image), "either a sigma or"),
        (lambda image: filters.blur(image, 1, box=3), "either a sigma or"),
        (lambda image: filters.blur(image, "1 2"), "not a value for --sigma"),
        (lambda image: filters.blur(image, -1), "from 0 to 1000"),
        (lambda image: filters.blur(image, np.nan), "not a value for --sigma"),
        (lambda image: filters.blur(image, box=2.5), "whole number"),
        (lambda image: filters.blur(image, 1, mode="edge"), "one of reflect"),
        (lambda image: filters.blur(image, 1, axes=(0, 0)), "each once"),
        (lambda image: filters.blur(image, 1, axes=()), "one to three"),
        (lambda image: filters.blur(image[0], (1, 2, 2)), "3 values for 2 axes"),
        (lambda image: filters.shift(image, [(1, 2), (1, 2, 3, 4)]), "not a value for --by"),
        (lambda image: filters.blur(image, 1, axes="T"), "3 axes"),
        (lambda image: filters.blur(image, 1, iterations=3), "no argument 'iterations'"),
        (lambda image: filters.blur(image, 1, crop="1:2,:,:"), "is for files"),
        (lambda image: filters.convolve(image[0], image), "kernel has 3 axes"),
        (lambda image: filters.convolve(image, [np.nan]), "NaN"),
        (lambda image: filters.ctf(image, energy_kev=9, distance_m=1, delta_beta=9), "pixel size"),
        (lambda image: filters.dilate_labels(image[:0], 1), "shape"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(ValueError, match=words):
        call(signed(3, 4, 5))


def test_a_flat_is_averaged_only_where_it_differs_from_the_image_in_length(device):
    image, flat = signed(3, 1, 4, 6, 7), 2 + signed(2, 1, 4, 6, 7) / 9
    close(filters.flat_field(image, flat, device=device), image / flat.mean(0), 1e-6)
    flat, dark = 2 + signed(3, 1, 5, 6, 7) / 9, np.zeros((4, 6, 7))
    right = image / flat.mean(2, keepdims=True)
    dark[1, 2, 3], dark[2, 0, 0] = np.nan, 9
    with pytest.warns(parfocal.ParfocalWarning, match="in 6 pixels"):
        close(filters.flat_field(image, flat, dark, device=device), np.where(dark == 0, right, 0), 1e-6)


def test_a_radius_may_be_larger_than_the_image(device):
    assert (filters.dilate_labels(np.pad([[[5]]], [(0, 2), (4, 5), (9, 0)]), 2000, device=device) == 5).all()
