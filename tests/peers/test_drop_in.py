"""libclij2fft under the unmodified clij2-fft package, and on PyOpenCL's buffers."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

import parfocal
from parfocal.clij2fft.libs import getlib
from parfocal.clij2fft.richardson_lucy import richardson_lucy

UNMODIFIED = """
import numpy as np
from clij2fft.libs import getlib
from clij2fft.richardson_lucy import richardson_lucy, richardson_lucy_nc
from clij2fft.richardson_lucy_dask import richardson_lucy_dask
assert hasattr(getlib(), "parfocal_clij2fft_message")
image, psf = np.load("image.npy"), np.load("psf.npy")
np.savez("results", periodic=richardson_lucy(image, psf, 9), open=richardson_lucy_nc(image, psf, 9),
         smoothed=richardson_lucy(image, psf, 9, 0.01), dask=richardson_lucy_dask(image, psf, 9, 0, overlap=2),
         failed=richardson_lucy(image, psf, 9, device=99))
import clij2fft.print_info
"""


def test_the_unmodified_package_runs_on_our_library(tmp_path, pair, textbook, error):
    image, psf = pair
    np.save(tmp_path / "image.npy", image)
    np.save(tmp_path / "psf.npy", psf)
    found_first = os.environ | {"LD_PRELOAD": str(Path(parfocal.__file__).with_name("libclij2fft.so"))}
    done = subprocess.run(
        [sys.executable, "-c", UNMODIFIED], cwd=tmp_path, env=found_first, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    results = np.load(tmp_path / "results.npz")
    assert error(results["periodic"], textbook.iterate(9, image, textbook.wrapped(psf, image.shape), image)) < 1e-5
    assert error(results["open"], textbook.non_circulant(9, image, psf)) < 1e-5
    assert error(results["dask"], results["open"]) < 1e-5
    assert (
        error(results["smoothed"], richardson_lucy(image, psf, 9, 0.01))
        < 1e-5
        < error(results["smoothed"], results["periodic"])
    )
    assert np.isnan(results["failed"]).all() and "no device 99" in done.stderr
    assert f"Device 0: {cl.get_platforms()[0].get_devices()[0].name}" in done.stdout


@pytest.fixture(params=[0, cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE], ids=["in order", "out of order"])
def queue(request):
    return cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()[:1]), properties=request.param)


def call(name, queue, *arguments):
    handles = [queue.context.int_ptr, queue.int_ptr] + ([] if "fft" in name else [queue.device.int_ptr])
    getattr(getlib(), name)(
        *(one.data.int_ptr if isinstance(one, cl.array.Array) else one for one in arguments), *handles
    )


def on(queue, *arrays):
    return [cl.array.to_device(queue, np.ascontiguousarray(array)) for array in arrays]


def test_buffers_are_convolved_and_deconvolved(queue, pair, textbook, error):
    image, psf = pair[0], textbook.wrapped(pair[1], pair[0].shape)
    normal = np.random.default_rng(2).uniform(0.5, 2, image.shape).astype(np.float32)
    normal[1, 2] = 1e-6
    sizes = image.shape[::-1]
    data, kernel, weights, out = on(queue, image, psf, normal, image)
    for correlate in (False, True):
        call("conv3d_32f_lp", queue, *sizes, data, kernel, out, correlate)
        assert error(out.get(), textbook.convolve(image, psf, correlate)) < 1e-6
    for given, right in [(weights, normal), (0, 1.0)]:
        (out,) = on(queue, image[::-1])
        call("deconv3d_32f_lp", queue, 9, *sizes, data, kernel, out, given)
        assert error(out.get(), textbook.iterate(9, image, psf, image[::-1], right)) < 1e-5
    (out,) = on(queue, image)
    call("deconv3d_32f_lp_tv", queue, 9, 0.01, *sizes, data, kernel, out, 0)
    assert error(out.get(), richardson_lucy(*pair, 9, 0.01)) < 1e-5
    assert np.array_equal(data.get(), image) and np.array_equal(kernel.get(), psf)
    assert np.array_equal(weights.get(), np.where(normal < 1e-5, 1, normal))


@pytest.mark.parametrize("shape", [(1, 1), (12, 16), (7, 1), (9, 35), (6, 12, 160), (5, 26, 143), (3, 1, 2)])
def test_transforms_are_numpys(queue, error, shape):
    image = np.random.default_rng(3).random(shape, np.float32)
    right = np.fft.rfftn(image.astype(float))
    values, spectrum, back = on(queue, image, np.zeros(right.shape, np.complex64), 0 * image)
    call(f"fft{len(shape)}d_32f_lp", queue, *shape[::-1], values, spectrum)
    call(f"fft{len(shape)}dinv_32f_lp", queue, *shape[::-1], spectrum, back)
    assert error(spectrum.get(), right) < 1e-6 and error(back.get(), image) < 1e-6


def test_wrong_handles_are_refused_and_nothing_is_kept(queue, pair, textbook):
    image, psf = pair[0], textbook.wrapped(pair[1], pair[0].shape)
    data, kernel, out, short = on(queue, image, psf, image, image[1:])
    (foreign,) = on(cl.CommandQueue(cl.Context([queue.device])), image)
    spoilt = on(queue, np.where(image > 199, np.nan, image))[0]
    for wrong, words in [(short, "needs 4608"), (foreign, "another context"), (0, "not valid"), (spoilt, "NaN")]:
        with pytest.raises(parfocal.UsageError, match=words):
            call("deconv3d_32f_lp", queue, 2, 16, 12, 6, wrong, kernel, out, 0)
    assert np.array_equal(out.get(), image)
    # A driver holds on to the last command that touched a buffer, so only growth is a leak.
    before = queue.context.reference_count + data.data.reference_count
    for _ in range(12):
        call("deconv3d_32f_lp", queue, 2, 16, 12, 6, data, kernel, out, 0)
    assert queue.context.reference_count + data.data.reference_count < before + 12
