"""The C library as it is installed: its example built with CMake, and its functions through ctypes."""

import ctypes as c
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tifffile

import parfocal

pytestmark = pytest.mark.filterwarnings("ignore::parfocal.ParfocalWarning")
PROGRESS = c.CFUNCTYPE(None, c.c_void_p, c.c_double, c.c_char_p)
WARNING = c.CFUNCTYPE(None, c.c_void_p, c.c_char_p, c.c_char_p)
CANCEL = c.CFUNCTYPE(c.c_int, c.c_void_p)


class Sizes(c.Structure):
    _fields_ = [(axis, c.c_int64) for axis in "tczyx"]


class Callbacks(c.Structure):
    _fields_ = (("progress", PROGRESS), ("warning", WARNING), ("cancel", CANCEL), ("user", c.c_void_p))


class Context:
    def __init__(self):
        self.library = c.CDLL(os.environ["PARFOCAL_LIBRARY"])
        self.library.parfocal_context_new.restype = c.c_void_p
        self.library.parfocal_message.restype = c.c_char_p
        self.handle = c.c_void_p(self.library.parfocal_context_new())

    def call(self, name, *arguments, status=0):
        found = getattr(self.library, "parfocal_" + name)(self.handle, *arguments)
        message = self.library.parfocal_message(self.handle).decode()
        assert found == status, message
        return message

    def make(self, name, *arguments):
        made = c.c_void_p()
        self.call(name, *arguments, c.byref(made))
        return made

    def wrap(self, array):
        sizes = Sizes(*(1,) * (5 - array.ndim), *array.shape)
        return self.make("image_wrap", array.ctypes, array.dtype.name.encode(), sizes, (c.c_double * 3)(0.3, 0.1, 0))

    def job(self, image, psf, **settings):
        handles = self.wrap(image), self.wrap(psf)
        job = self.make("job_new", handles[0])
        self.call("job_add_psf", job, handles[1])
        for handle in handles:
            self.library.parfocal_image_free(handle)
        for name, value in ({"device": "cpu"} | settings).items():
            self.call("job_set", job, name.encode(), str(value).encode())
        return job

    def run(self, job, status=0):
        sizes, record = Sizes(), c.c_char_p()
        self.call("job_result_sizes", job, c.byref(sizes))
        result = np.empty([getattr(sizes, axis) for axis in "tczyx"], np.float32)
        self.call("job_run", job, result.ctypes, c.c_size_t(result.size), c.byref(record), status=status)
        return result, record.value and json.loads(record.value)


def test_the_installed_example_builds_and_gives_what_the_command_gives(tmp_path, cli, noisy, psf):
    def cmake(*arguments):
        subprocess.run([os.environ["PARFOCAL_CMAKE"], *map(str, arguments)], cwd=tmp_path, check=True)

    cmake("--install", os.environ["PARFOCAL_BUILD"], "--component", "library", "--prefix", tmp_path / "a b")
    cmake(
        "-S",
        "a b/share/doc/Parfocal/example",
        "-B",
        "example",
        "-G",
        "Ninja",
        f"-DCMAKE_PREFIX_PATH={tmp_path / 'a b'}",
    )
    cmake("--build", "example")
    tifffile.imwrite(tmp_path / "µ.tif", noisy((9, 20, 22)))
    tifffile.imwrite(tmp_path / "psf.tif", psf)
    command = [tmp_path / "example/restore", "µ.tif", "psf.tif", "c.tif"]
    subprocess.run(command, cwd=tmp_path, check=True)
    cli("deconvolve", "µ.tif", "--psf=psf.tif", "--iterations=20", "-o", "cli.tif")
    assert np.array_equal(tifffile.imread(tmp_path / "c.tif"), tifffile.imread(tmp_path / "cli.tif"))
    again = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (again.returncode, "c.tif already exists" in again.stderr) == (3, True)


def test_contexts_on_several_threads_give_what_python_gives(noisy, psf):
    image, settings = noisy((2, 9, 20, 22)), {"iterations": 4, "crop": "1:,:,2:", "psf_as_is": "true"}

    def restore(_):
        context = Context()
        return context.run(context.job(image, psf, **settings))

    with ThreadPoolExecutor(3) as pool:
        for result, record in pool.map(restore, range(3)):
            assert np.array_equal(result[0], parfocal.deconvolve(image, psf, device="cpu", **settings))
            assert (record["volumes"][1]["iterations"], record["voxel_um"]) == (4, [0.3, 0.1, None])


def test_callbacks_tell_of_progress_and_warnings_and_cancel(noisy, psf):
    context, image, shares, codes = Context(), noisy((9, 20, 22)).astype("f4"), [], []
    image[1, 2, 3] = np.nan
    callbacks = Callbacks(
        PROGRESS(lambda _, share, stage: shares.append(share)),
        WARNING(lambda _, code, message: codes.append(code)),
        CANCEL(lambda _: len(shares) > 4),
    )
    context.library.parfocal_set_callbacks(context.handle, c.byref(callbacks))
    context.run(context.job(image, psf, iterations=100000), status=130)
    assert b"not-finite" in codes and max(shares) < 1
    context.library.parfocal_set_callbacks(context.handle, None)
    assert np.isfinite(context.run(context.job(image, psf, iterations=2))[0]).all()


def test_an_image_is_written_opened_and_read(tmp_path, noisy):
    context, image, path, text = Context(), noisy((5, 1, 1, 20, 22)), bytes(tmp_path / "a.ome.tif"), c.c_char_p()
    context.call("image_write", context.wrap(image), path, 0)
    opened, values = context.make("image_open", path, c.c_int64(-1), b"ZCT"), np.empty((5, 20, 22), np.float32)
    context.call("image_read", opened, values.ctypes, c.c_size_t(values.size))
    assert np.array_equal(values, image[:, 0, 0])
    context.call("image_info", opened, c.byref(text))
    assert json.loads(text.value)["sizes"]["Z"] == 5
    context.call("devices", c.byref(text))
    assert "cpu" in [device["id"] for device in json.loads(text.value)]


def test_wrong_calls_give_a_status_and_a_message(noisy, psf):
    context, image, out = Context(), noisy((9, 20, 22)), c.c_void_p()
    job = context.job(image, psf)
    assert "nearest is 'iterations'" in context.call("job_set", job, b"iteratons", b"3", status=2)
    assert "from 1 to" in context.call("job_set", job, b"iterations", b"0", status=2)
    assert "'job' is null" in context.call("job_set", None, b"tv", b"0", status=2)
    assert "must have 3960" in context.call("job_run", job, image.ctypes, c.c_size_t(5), None, status=2)
    assert "not the sizes" in context.call(
        "image_wrap", image.ctypes, b"uint16", Sizes(0, 1, 9, 20, 22), None, c.byref(out), status=2
    )
    assert "not a type" in context.call(
        "image_wrap", image.ctypes, b"short", Sizes(1, 1, 9, 20, 22), None, c.byref(out), status=2
    )
    assert "does not exist" in context.call("image_open", b"nothing.tif", c.c_int64(-1), None, c.byref(out), status=3)
    assert context.call("job_set", job, b"tv", b"0") == ""
    assert context.library.parfocal_job_set(None, job, b"tv", b"0") == 2
