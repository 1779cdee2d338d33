"""libclij2fft's host forms and parfocal.clij2fft. tests/peers has the forms that take buffers."""

import _thread
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import parfocal
from parfocal.clij2fft import pad
from parfocal.clij2fft import richardson_lucy_dask as chunked
from parfocal.clij2fft.libs import getlib, interruptibly
from parfocal.clij2fft.richardson_lucy import richardson_lucy, richardson_lucy_interpolate, richardson_lucy_nc


@pytest.fixture(params=["device", "processor"])
def call(request):
    def run(name, *arguments):
        interruptibly(lambda: getattr(getlib(), name)(*arguments, 0, 0), on_processor=request.param == "processor")

    return run


def test_convolution_is_the_plain_circular_sum(call, pair, textbook, error):
    image, psf = pair[0] - 100, textbook.wrapped(3 * pair[1] - 0.02, pair[0].shape)
    out = np.empty_like(image)
    call("conv3d_32f", *image.shape[::-1], image, psf, out)
    assert error(out, textbook.convolve(image, psf)) < 1e-6
    for correlate in (False, True):
        call("convcorr3d_32f", *image.shape[::-1], image, psf, out, correlate)
        assert error(out, textbook.convolve(image, psf, correlate)) < 1e-6


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 13, 17), (5, 4, 1), (4, 6, 8)])
def test_any_size_and_a_psf_that_fills_it_will_do(textbook, error, shape):
    image, psf = np.random.default_rng(1).random((2, *shape), np.float32)
    out = np.empty_like(image)
    interruptibly(lambda: getlib().convcorr3d_32f(*shape[::-1], image, psf, out, True, 0, 0), on_processor=True)
    assert error(out, textbook.convolve(image, psf, True)) < 1e-6


def test_deconvolution_starts_from_out_and_divides_by_normal(call, pair, textbook, error):
    image, psf = pair[0], textbook.wrapped(2 * pair[1], pair[0].shape)
    guess, normal = np.random.default_rng(2).uniform(0.5, 2, (2, *image.shape)).astype(np.float32)
    normal[0, :3] = 1e-6
    kept, out = [array.copy() for array in (image, psf, normal)], guess.copy()
    call("deconv3d_32f", 12, *image.shape[::-1], image, psf, out, normal)
    assert error(out, textbook.iterate(12, image, psf, guess, normal)) < 1e-5
    assert all(map(np.array_equal, kept, (image, psf, normal)))
    out = guess.copy()
    call("deconv3d_32f", 0, *image.shape[::-1], image, psf, out, normal)
    assert np.array_equal(out, guess)


@pytest.mark.filterwarnings("ignore::parfocal.ParfocalWarning")
def test_total_variation_is_the_engines_and_never_divides_by_zero(call, pair, textbook, error):
    image, psf = pair
    same = {"method": "rl", "psf_as_is": True, "background": 0, "saturation": "none", "boundary": "periodic"}
    for weight in (0.01, 1):
        out = np.full_like(image, image.mean())
        call(
            "deconv3d_32f_tv",
            4,
            weight,
            *image.shape[::-1],
            image,
            textbook.wrapped(psf, image.shape),
            out,
            np.ones_like(image),
        )
        right = parfocal.deconvolve(image, psf, iterations=4, tv=weight, voxel_size=(3, 1, 1), device="cpu", **same)
        assert error(out, right) < (1e-4 if weight < 1 else 1e-2) and out.min() >= 0


@pytest.mark.parametrize("shape", [(1, 1), (6, 10), (7, 9), (43, 94)])
def test_plane_transforms_are_numpys(error, shape):
    plane = np.random.default_rng(3).random(shape, np.float32)
    spectrum, back = np.empty((shape[0], shape[1] // 2 + 1), np.complex64), np.empty_like(plane)
    getlib().fft2d_32f(*shape[::-1], plane, spectrum)
    getlib().fftinv2d_32f(*shape[::-1], spectrum, back)
    assert error(spectrum, np.fft.rfft2(plane.astype(float))) < 1e-6 and error(back, plane) < 1e-6


def test_the_solvers_match_the_textbook(pair, textbook, error):
    image, psf = pair
    wrapped = textbook.wrapped(psf, image.shape)
    assert error(richardson_lucy(image, 7 * psf, 9), textbook.iterate(9, image, wrapped, image)) < 1e-5
    guess = image[::-1].astype(float)
    assert error(richardson_lucy(image, psf, 9, first_guess=guess), textbook.iterate(9, image, wrapped, guess)) < 1e-5
    result = richardson_lucy_nc(image.astype(">f8"), 7 * psf, 9)
    assert result.dtype == np.float32 and error(result, textbook.non_circulant(9, image, psf)) < 1e-5
    assert np.array_equal(richardson_lucy_nc(np.stack([image, image]), 7 * psf, 9)[1], result)
    assert not richardson_lucy_nc(np.zeros_like(image), psf, 3).any()
    assert richardson_lucy_nc(np.zeros((0, 4, 4), int), psf, 3).dtype == np.float32


def test_invalid_voxels_are_interpolated(pair, textbook, error):
    image, psf = pair
    valid = np.random.default_rng(4).random(image.shape) > 0.2
    result, normal, padded = richardson_lucy_interpolate(
        np.where(valid, image, np.nan), 2 * psf, 9, 0, valid, np.ones(image.shape, int)
    )
    assert error(result, textbook.non_circulant(9, image, psf, valid) / 2) < 1e-5
    assert normal.shape == padded.shape == (8, 16, 20) and padded.sum() == valid.sum()


def test_an_even_psf_on_an_odd_grid_moves_nothing():
    image, psf = np.zeros((1, 7, 9)), np.zeros((1, 4, 4))
    image[0, 3, 4] = psf[0, 2, 2] = 1
    result = interruptibly(lambda: richardson_lucy(image, psf, 1, first_guess=np.ones(image.shape)))[0]
    np.testing.assert_allclose(result, image, atol=1e-6)


def test_failures_raise_and_never_leave_the_first_guess(pair, capfd):
    image, psf = pair
    for where, words in [
        ({"platform": 99}, "no platform 99"),
        ({"device": 99}, "no device 99"),
        ({"device": -1}, "no device -1"),
    ]:
        with pytest.raises(parfocal.UsageError, match=words):
            richardson_lucy_nc(image, psf, 1, **where)
    for weight in (0, 0.01):
        with pytest.raises(parfocal.UsageError, match="NaN"):
            richardson_lucy(np.where(image > 199, np.nan, image), psf, 3, weight)
    with pytest.raises(parfocal.FileError, match="no light"):
        richardson_lucy_nc(image, 0 * psf, 1)
    assert capfd.readouterr() == ("", "")
    with pytest.raises(parfocal.UsageError, match="no device"):
        chunked.richardson_lucy_dask(image, psf, 1, 0, num_devices=99)
    out = image.copy()
    with pytest.raises(parfocal.UsageError):
        getlib().deconv3d_32f(1, *image.shape[::-1], image, image, out, image, 0, 99)
    assert np.isnan(out).all() and "no device 99" in capfd.readouterr().err
    with pytest.raises(parfocal.UsageError, match="4294967312"):
        getlib().conv3d_32f(2**32 + 16, 12, 6, image, image, out, 0, 0)


def test_smooth_sizes_and_padding():
    smooth = sorted(2**a * 3**b * 5**c * 7**d for a in range(16) for b in range(10) for c in range(7) for d in range(6))
    for size in [*range(1, 130), 14701, 14702, 16385, 20001]:
        assert pad.next_smooth(size) == smooth[np.searchsorted(smooth, size)]
    assert pad.get_next_smooth((0, 11)) == (0, 12)
    sieve = np.zeros(5)
    pad.handle_prime(2, 6, sieve)
    np.testing.assert_allclose(np.exp(sieve), [2, 1, 8, 1, 2])
    image = np.arange(24).reshape(2, 3, 4)
    assert pad.get_pad_size(image, np.empty((3, 4, 1))) == (4, 7, 4)
    padded, margins = pad.pad(image, (5, 5, 4), "constant", 9)
    assert margins == ((2, 1), (1, 1), (0, 0)) and padded[0, 0, 0] == 9
    assert np.array_equal(pad.unpad(padded, image.shape), image) and pad.unpad(padded, image.shape).base is padded


def test_chunks_overlap_by_the_psf_and_fit_the_budget(pair, error, capsys):
    image = np.random.default_rng(6).uniform(10, 200, (4, 96, 96))
    z, y, x = np.mgrid[-1:2, -7:8, -7:8]
    psf = np.exp(-(z**2 + (y**2 + x**2) / 4))
    whole = richardson_lucy_nc(image, psf, 5)
    assert np.array_equal(chunked.richardson_lucy_dask(image, psf, 5, 0), whole)
    assert error(chunked.richardson_lucy_dask(image, psf, 5, 0, overlap=0, mem_to_use=0.002, debug=True), whole) < 1e-3
    assert capsys.readouterr().out == "Chunks of [4, 48, 48], with an overlap of [0, 7, 7]\n"
    with pytest.warns(parfocal.ParfocalWarning, match="processor"):
        assert error(chunked.richardson_lucy_dask(image, psf, 5, 0, mem_to_use=1e-6), whole) < 1e-5
    assert np.array_equal(chunked.richardson_lucy_dask(*pair, 5, 0, False), richardson_lucy(*pair, 5))
    assert chunked.rl_mem_footprint(*pair, (0, 1, 1)) == np.ceil(44 * 7.5 * 15.5 * 19.5)
    assert [chunked.chunk_factor(*pair, (0, 1, 1), 99743 / 2**30 / k) for k in (0.9, 1.1, 3.9, 4.1)] == [1, 2, 2, 4]
    assert chunked.gpu_mem() > chunked.bytes_per_gb / 8


def test_cleanup_disturbs_no_other_thread(pair):
    right = richardson_lucy(*pair, 20)
    with ThreadPoolExecutor(3) as pool:
        runs = [pool.submit(richardson_lucy, *pair, 20) for _ in range(6)]
        while not all(run.done() for run in runs):
            getlib().cleanup()
    assert all(np.array_equal(run.result(), right) for run in runs)


def test_ctrl_c_ends_a_run(pair):
    richardson_lucy(*pair, 1)
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        richardson_lucy(*pair, 10**9)


def test_without_opencl_the_processor_is_device_zero(tmp_path):
    script = """
import numpy as np, parfocal.clij2fft.print_info as info
from parfocal.clij2fft.richardson_lucy import richardson_lucy_nc
info.lib.diagnostic()
assert np.allclose(richardson_lucy_nc(np.full((3, 4, 5), 7), np.ones((3, 3, 3)), 4), 7)
"""
    without = os.environ | {"PARFOCAL_OPENCL_LIBRARY": "none"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=without, cwd=tmp_path, text=True)
    assert printed.count("Platform 0: Parfocal, without OpenCL\n  Device 0: ") == 2 and str(tmp_path) in printed
