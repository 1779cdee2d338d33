"""What a user waits for, from file to file, beside release 0.1.0 and the peers.

    waiting.py PARFOCAL RELEASED [PART...]

The parts are card, processor, scaling, skewed, cufft, peers and processor_peers. Without any, those run that this
computer has the means for. The peers are the package clij2fft, and deconwolf's `dw` if it is on the path.
"""

import contextlib
import importlib.util
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import tifffile
from scipy import fft, ndimage

NEW, RELEASED = (str(Path(name).resolve()) for name in sys.argv[1:3])
LENS = "--na 1.3 --immersion-index 1.515 --emission-nm 520 --voxel-size 0.2,0.08,0.08"
WIDEFIELD, CONFOCAL = f"{LENS} --modality widefield", f"{LENS} --modality confocal --excitation-nm 488 --pinhole-au 1"
TILE = 256


def ask(words, program=NEW, **environment):
    done = subprocess.run(
        [program, *words.split(), "--json"], env=os.environ | environment, capture_output=True, text=True, check=True
    )
    return json.loads(done.stdout)


def simulate(shape, optics=WIDEFIELD, psf_shape="61,101,101", photons=1000, offset=100):
    """Writes image.tif and psf.tif, and gives the truth: filaments and spots that repeat across the field."""
    ask(f"psf model -o psf.tif --overwrite --shape {psf_shape} {optics}")
    psf, random = tifffile.imread("psf.tif"), np.random.default_rng(1)
    cell = np.zeros((shape[0] + len(psf), TILE, TILE), np.float32)
    for _ in range(cell.size // 40000):
        heading = random.normal(size=3) + np.cumsum(random.normal(size=(400, 3)) * 0.03, axis=0)
        steps = heading / np.linalg.norm(heading, axis=1, keepdims=True) * (0.08, 0.4, 0.4)
        path = (random.random(3) * cell.shape + np.cumsum(steps, axis=0)).astype(int) % cell.shape
        np.add.at(cell, tuple(path.T), 1)
        cell[tuple(random.integers(cell.shape, size=(3, 3)).T)] += 15
    cell = ndimage.gaussian_filter(cell, (0.7, 1.2, 1.2), mode="wrap")
    light = fft.irfftn(fft.rfftn(cell) * fft.rfftn(psf, cell.shape), cell.shape)
    light = np.roll(light, [-(n // 2) for n in psf.shape], (0, 1, 2)).clip(0)

    def field(volume):
        tiled = np.tile(volume[: shape[0]] * photons / light.max(), (1, shape[1] // TILE, shape[2] // TILE))
        return tiled.astype(np.float32)

    image = (random.poisson(field(light)) + offset).astype(np.uint16)
    save(image)
    return field(cell)


def save(image):
    metadata = {"spacing": 0.2, "unit": "um", "axes": "ZYX"}
    tifffile.imwrite("image.tif", image, imagej=True, resolution=(12.5, 12.5), metadata=metadata)


def once(program, flags, **environment):
    Path("result.tif").unlink(missing_ok=True)
    start = time.perf_counter()
    record = ask(f"deconvolve image.tif -o result.tif --overwrite {flags}", program, **environment)
    return time.perf_counter() - start, record


def waited(program, flags, repeats=5):
    """The median of the seconds. A first run compiles the kernels, which matters only if it is repeated."""
    runs = [once(program, flags) for _ in range(repeats + (repeats > 1))]
    return statistics.median(seconds for seconds, _ in runs[-repeats:]), runs[-1][1]


def error(truth):
    return np.linalg.norm((tifffile.imread("result.tif") - truth).astype(float)) / np.linalg.norm(truth.astype(float))


def compare(name, flags, truth=None, repeats=5):
    words, times = [], []
    for program in (RELEASED, NEW):
        times.append(waited(program, flags, repeats)[0])
        words.append(f"{times[-1]:.2f} s" + ("" if truth is None else f" (error {error(truth):.3f})"))
    print(f"{name}: {words[0]} in 0.1.0, now {words[1]}, {times[1] / times[0]:.2f} times as long", flush=True)
    return times[1]


def card():
    truth = simulate((60, 1024, 1024))
    first = []
    for program in (RELEASED, NEW):
        with tempfile.TemporaryDirectory() as empty:
            first.append(once(program, "--psf psf.tif", PARFOCAL_CACHE_DIR=empty, CUDA_CACHE_PATH=empty)[0])
    print(f"First run: {first[0]:.2f} s in 0.1.0, now {first[1]:.2f} s")
    whole = compare("PSF file", "--psf psf.tif", truth)
    result = tifffile.imread("result.tif")
    grid = np.prod(once(RELEASED, "--psf psf.tif")[1]["volumes"][0]["grid"])
    print(
        f"Device memory: {once(NEW, '--psf psf.tif')[1]['peak_device_bytes'] / grid:.1f} bytes a voxel of 0.1.0's grid"
    )
    fitted = compare("Modelled PSF", WIDEFIELD)
    print(f"With the fit, {fitted / waited(NEW, WIDEFIELD + ' --fit-psf no')[0]:.2f} times as long as without")
    compare("One iteration", "--psf psf.tif --iterations 1")
    seconds, record = waited(NEW, "--psf psf.tif --memory 600M")
    print(f"In 600M: {seconds:.2f} s, {seconds / whole:.2f} times the whole")
    print(f"Its {record['chunking']} chunks are {error(result):.2%} off")
    compare("In 600M, exact", "--psf psf.tif --memory 600M --chunking exact", repeats=1)
    print(f"Exact chunks are {error(result):.1e} off")


@contextlib.contextmanager
def two_cores():
    """Only Linux can hold a process to them."""
    cores = os.sched_getaffinity(0) if sys.platform == "linux" else None
    if cores:
        os.sched_setaffinity(0, sorted(cores)[:2])
    yield
    if cores:
        os.sched_setaffinity(0, cores)


def processor():
    with two_cores():
        compare("Widefield on the CPU", "--psf psf.tif --device cpu", simulate((40, 512, 512)), 1)
        confocal = simulate((40, 512, 512), CONFOCAL, "15,31,31", 200, 0)
        compare("Confocal on the CPU", "--psf psf.tif --device cpu", confocal)


def scaling():
    simulate((60, 1024, 1024))
    small = waited(NEW, "--psf psf.tif", 2)[0]
    save(np.tile(tifffile.imread("image.tif"), (1, 2, 5)))
    print(f"Ten times the voxels take {waited(NEW, '--psf psf.tif', 2)[0] / small:.1f} times as long")


def skewed():
    sheet = "--modality light-sheet --na 1.1 --immersion-index 1.33 --emission-nm 520"
    simulate((100, 256, 1024), f"{sheet} --sheet-um 1.5 --voxel-size 0.157,0.1,0.1", "25,49,49", 300)
    upright = np.tile(tifffile.imread("image.tif"), (8, 1, 1))
    # A step of 0.34 µm at 27.6° moves each plane by three pixels.
    save(np.stack([np.roll(plane, -3 * z, 1) for z, plane in enumerate(upright)]))
    scan = "--skew-deg 27.625 --voxel-size 0.3386,0.1,0.1 --geometry coverslip"
    for name, flags in (("PSF file", "--psf psf.tif"), ("modelled PSF", sheet), ("in 1G", "--psf psf.tif --memory 1G")):
        seconds, record = waited(NEW, f"{scan} {flags}", 2)
        print(f"Skewed 800 x 256 x 1024, {name}: {seconds:.2f} s, {record['volumes'][0]['iterations']} iterations")


def cufft():
    from cufft_baseline import least_milliseconds

    random = np.random.default_rng(6)
    sizes = [((97, 611, 409), (47, 85, 85))]
    sizes += [
        (random.integers((16, 200, 200), (260, 1100, 1100)), random.integers((15, 31, 31), (70, 130, 130)))
        for _ in range(19)
    ]
    for image, psf in sizes:
        flags = f"--image {','.join(map(str, image))} --psf {','.join(map(str, psf))}"
        ratio = least_milliseconds(image, psf) / ask(f"bench {flags}")["ms_per_iteration"]
        print(f"{flags}: {ratio:.2f} times as fast as cuFFT", flush=True)
    simulate((60, 1024, 1024))
    fine = "--modality widefield --na 1.4 --immersion-index 1.515 --emission-nm 520 --voxel-size 0.2,0.065,0.065"
    few, many = (waited(NEW, f"{fine} --fit-psf no --smoothing 0.003 --iterations {n}", 2)[0] for n in (10, 510))
    ratio = least_milliseconds((60, 1024, 1024), (61, 101, 101)) / (2 * (many - few))
    print(f"A smoothed iteration at 65 nm takes {2 * (many - few):.2f} ms: {ratio:.2f} times as fast as cuFFT")


def beside_peers(shape, device, clij2_counts, deconwolf_counts, *deconwolf_flags):
    """The peers leave the count to their user, so each gets several. The stack has no offset, which they would keep."""
    truth = simulate(shape, offset=0)
    ours = waited(NEW, f"--psf psf.tif --device {device}", 3)[0]
    print(f"Parfocal on {device}: {ours:.2f} s, error {error(truth):.3f}")

    def clij2(count):
        from clij2fft.richardson_lucy import richardson_lucy_nc

        image, psf = (tifffile.imread(name).astype(np.float32) for name in ("image.tif", "psf.tif"))
        tifffile.imwrite("result.tif", richardson_lucy_nc(image, psf, count))

    def deconwolf(count):
        flags = ["--iter", str(count), "--float", "--overwrite", "--out", "result.tif", *deconwolf_flags]
        subprocess.run(["dw", *flags, "image.tif", "psf.tif"], capture_output=True, check=True)

    for peer, counts, present in (
        (clij2, clij2_counts, importlib.util.find_spec("clij2fft")),
        (deconwolf, deconwolf_counts, shutil.which("dw")),
    ):
        if present and counts:
            peer(1)  # To compile its kernels, or plan its transforms.
        for count in counts if present else ():
            start = time.perf_counter()
            peer(count)
            theirs = time.perf_counter() - start
            print(f"{peer.__name__}, {count} iterations: {theirs:.2f} s, {theirs / ours:.1f} times as long, ", end="")
            print(f"error {error(truth):.3f}", flush=True)


def peers():
    beside_peers((60, 768, 768), "auto", (100, 300, 1000, 3000), (50, 100, 150, 200, 300), "--gpu")


def processor_peers():
    with two_cores():
        beside_peers((40, 512, 512), "cpu", (), (50, 75, 150), "--threads", "2")


has_card = any(device["kind"] == "gpu" and device["usable"] for device in ask("devices")["devices"])
parts = {
    card: has_card,
    processor: True,
    scaling: has_card,
    skewed: has_card,
    cufft: has_card and importlib.util.find_spec("cupy"),
    peers: has_card,
    processor_peers: shutil.which("dw"),
}
with tempfile.TemporaryDirectory() as folder:
    home = Path.cwd()
    os.chdir(folder)
    for part, possible in parts.items():
        if part.__name__ in sys.argv[3:] or (possible and not sys.argv[3:]):
            part()
    os.chdir(home)
