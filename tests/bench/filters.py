"""The filters beside SciPy, and on a graphics card beside pyclesperanto and CuPy: from array to array, best of five."""

import importlib
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import parfocal

Rivals = dict[str, Callable[[], Any]]

SIGMA = 2.0
RANDOM = np.random.default_rng(0)
IMAGE = RANDOM.random((128, 512, 512), np.float32)
KERNEL = RANDOM.random((15, 15, 15), np.float32)


def optional(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        print(f"{name} is not installed, and is left out.")
        return None


def compare(title: str, ours: Callable[[], Any], rivals: Rivals) -> None:
    calls = {"Parfocal": ours} | rivals
    right, seconds = ours(), dict.fromkeys(calls, np.inf)
    # Inside, since not all have SciPy's edges.
    inside = (slice(8, -8),) * 3
    differences = {name: np.abs(call()[inside] - right[inside]).max() / right.max() for name, call in calls.items()}
    for _ in range(5):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            seconds[name] = min(seconds[name], time.perf_counter() - start)
    print(title)
    for name, taken in seconds.items():
        print(f"  {name:16} {1000 * taken:8.1f} ms {taken / seconds['Parfocal']:6.2f}x  off by {differences[name]:.0e}")


def compare_on(device: dict[str, Any], blurs: Rivals, convolutions: Rivals) -> None:
    filters, name = parfocal.filters, device["name"]
    compare(f"Gaussian of sigma {SIGMA} on {name}", lambda: filters.blur(IMAGE, SIGMA, device=device["id"]), blurs)
    compare(f"15 x 15 x 15 on {name}", lambda: filters.convolve(IMAGE, KERNEL, device=device["id"]), convolutions)


def on_card(device: dict[str, Any]) -> None:
    blurs: Rivals = {}
    convolutions: Rivals = {}
    if cle := optional("pyclesperanto"):
        blurs["pyclesperanto"] = lambda: cle.pull(cle.gaussian_blur(cle.push(IMAGE), None, SIGMA, SIGMA, SIGMA))
        # It correlates.
        turned = np.ascontiguousarray(np.flip(KERNEL))
        convolutions["pyclesperanto"] = lambda: cle.pull(cle.convolve(cle.push(IMAGE), cle.push(turned)))
    if cupy := optional("cupy"):
        ndimage, signal, up = optional("cupyx.scipy.ndimage"), optional("cupyx.scipy.signal"), cupy.asarray
        blurs["CuPy"] = lambda: ndimage.gaussian_filter(up(IMAGE), SIGMA).get()
        convolutions["CuPy"] = lambda: ndimage.convolve(up(IMAGE), up(KERNEL)).get()
        convolutions["CuPy by FFT"] = lambda: signal.fftconvolve(
            cupy.pad(up(IMAGE), 7, "symmetric"), up(KERNEL), "valid"
        ).get()
    compare_on(device, blurs, convolutions)
    if cle:
        deskew_beside(cle)


def deskew_beside(cle: Any) -> None:
    """The grids of the two results differ, so only the times are compared."""
    scan = RANDOM.integers(100, 4000, (800, 256, 1024), np.uint16)
    sizes = {"voxel_size_x": 0.1, "voxel_size_y": 0.1, "voxel_size_z": 0.3}
    for axis, theirs in (("x", cle.deskew_x), ("y", cle.deskew_y)):
        calls = {
            "Parfocal": partial(
                parfocal.filters.deskew, scan, 31.5, axis, voxel_size=(0.3, 0.1, 0.1), geometry="coverslip"
            ),
            "pyclesperanto": lambda call=theirs: cle.pull(call(cle.push(scan), angle=31.5, **sizes)),
        }
        print(f"Deskewing along {axis} to the coverslip")
        for name, call in calls.items():
            print(f"  {name:16} {1000 * min(timeit.repeat(call, number=1, repeat=3)):8.1f} ms for {call().shape}")


def on_processor(device: dict[str, Any]) -> None:
    ndimage, signal = optional("scipy.ndimage"), optional("scipy.signal")
    # ndimage.convolve sums directly, which takes minutes.
    by_fft: Rivals = {"SciPy by FFT": lambda: signal.fftconvolve(np.pad(IMAGE, 7, "symmetric"), KERNEL, "valid")}
    compare_on(device, {"SciPy": lambda: ndimage.gaussian_filter(IMAGE, SIGMA)}, by_fft)


for found in parfocal.devices():
    if found["usable"] and found["kind"] != "opencl-cpu":
        (on_card if found["kind"] == "gpu" else on_processor)(found)
