"""Loads the package's own libclij2fft."""

import ctypes
import functools
import sys
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from ctypes import c_bool, c_float, c_int, c_longlong, c_size_t, c_ulonglong
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from parfocal._api import devices
from parfocal.errors import ResourceError, UsageError

_Result = TypeVar("_Result")
_CANCELLED = ctypes.CFUNCTYPE(c_int)
_FIRST_INVALID = -30  # OpenCL's statuses from here down are for wrong arguments.


@functools.cache
def getlib() -> ctypes.CDLL:
    """The library, with the types of all its functions declared. One that fails raises."""
    devices()  # Starts the drivers, which only one thread of either library may do at a time.
    name = {"win32": "clij2fft.dll", "darwin": "libclij2fft.dylib"}.get(sys.platform, "libclij2fft.so")
    lib = ctypes.CDLL(str(Path(__file__).parents[1] / name))
    lib.parfocal_clij2fft_message.restype = ctypes.c_char_p
    lib.parfocal_clij2fft_control.argtypes = [_CANCELLED, c_bool]

    def check(status: int, *_: object) -> int:
        if status == 0:
            return 0
        message = lib.parfocal_clij2fft_message().decode(errors="replace")
        raise (UsageError if status <= _FIRST_INVALID else ResourceError)(message)

    volume = np.ctypeslib.ndpointer(np.float32, ndim=3, flags="C_CONTIGUOUS")
    plane = np.ctypeslib.ndpointer(flags="C_CONTIGUOUS")
    sizes, where, handle = [c_size_t] * 3, [c_int] * 2, [c_longlong]
    signatures: dict[str, list[Any]] = {
        "deconv3d_32f": [c_int, *sizes, *[volume] * 4, *where],
        "deconv3d_32f_tv": [c_int, c_float, *sizes, *[volume] * 4, *where],
        "deconv3d_32f_lp": [c_int, *sizes, *handle * 7],
        "deconv3d_32f_lp_tv": [c_int, c_float, *sizes, *handle * 7],
        "conv3d_32f": [*sizes, *[volume] * 3, *where],
        "convcorr3d_32f": [*sizes, *[volume] * 3, c_bool, *where],
        "conv3d_32f_lp": [*sizes, *handle * 3, c_bool, *handle * 3],
        "fft2d_32f": [*sizes[:2], plane, plane],
        "fftinv2d_32f": [*sizes[:2], plane, plane],
        "fft2d_32f_lp": handle * 6,
        "fft2dinv_32f_lp": handle * 6,
        "fft3d_32f_lp": handle * 7,
        "fft3dinv_32f_lp": handle * 7,
        "print_platforms_and_devices": [],
        "diagnostic": [],
        "cleanup": [],
        "parfocal_clij2fft_memory": [*where, *[ctypes.POINTER(c_ulonglong)] * 2],
        "parfocal_clij2fft_devices": [c_int, ctypes.POINTER(c_int)],
    }
    for function, types in signatures.items():
        getattr(lib, function).argtypes = types
        getattr(lib, function).errcheck = check
    return lib


def interruptibly(*tasks: Callable[[], _Result], on_processor: bool = False) -> list[_Result]:
    """Runs calls of the library side by side, while this thread stays free to hear Ctrl+C. One failure ends all."""
    lib, stop = getlib(), threading.Event()
    cancelled = _CANCELLED(stop.is_set)
    # In a fork, only the package may know that OpenCL is lost.
    on_processor = on_processor or len(devices()) == 1

    def run(task: Callable[[], _Result]) -> _Result:
        lib.parfocal_clij2fft_control(cancelled, on_processor)
        return task()

    with ThreadPoolExecutor(len(tasks)) as pool:
        try:
            futures = [pool.submit(run, task) for task in tasks]
            waiting = set(futures)
            while waiting:
                # On Windows a wait without an end is deaf to Ctrl+C.
                done, waiting = wait(waiting, 0.1, FIRST_EXCEPTION)
                for future in done:
                    future.result()
        finally:
            stop.set()
    return [future.result() for future in futures]
