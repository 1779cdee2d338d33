"""Reading beside tifffile, from files that the system has cached, and opening a file of many pages."""

import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile

import parfocal


def best(*calls):
    times = np.empty((7, len(calls)))
    for repeat, i in np.ndindex(times.shape):
        start = time.perf_counter()
        calls[i]()
        times[repeat, i] = time.perf_counter() - start
    return times.min(axis=0)


stack = np.random.default_rng(0).poisson(300, (60, 1024, 1024)).astype(np.uint16)
pages = stack.reshape(-1, 64, 64)[:10_000]
cases = {
    "raw": (stack, {}),
    "raw, big-endian": (stack, {"byteorder": ">"}),
    "LZW": (stack, {"compression": "lzw"}),
    "Deflate with predictor": (stack, {"compression": "zlib", "predictor": True}),
    "Zstandard in tiles": (stack, {"compression": "zstd", "tile": (256, 256)}),
    "PackBits": (stack, {"compression": "packbits"}),
    "10,000 small pages": (pages, {}),
    "10,000 small pages, Deflate": (pages, {"compression": "zlib"}),
}
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "stack.tif")
    for name, (data, options) in cases.items():
        tifffile.imwrite(path, data, **options)
        assert np.array_equal(parfocal.read(path)[0, 0], data)
        ours, theirs, opening = best(
            lambda: parfocal.read(path), lambda: tifffile.imread(path), lambda: parfocal.info(path)
        )
        print(
            f"{name}: {1e3 * ours:.0f} ms, {theirs / ours:.2f} times tifffile's speed; {1e3 * opening:.1f} ms to open"
        )
