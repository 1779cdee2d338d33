"""Files that were cut short, that lie, or whose bytes have changed."""

import contextlib
import os
import random
import struct
import subprocess
import sys
import zlib

import makers
import numpy as np
import pytest
from makers import sample, tiff

import parfocal

pytestmark = pytest.mark.filterwarnings("ignore::parfocal.ParfocalWarning")
DATA = sample((3, 2, 4, 16, 17))
AXES = {"metadata": {"axes": "TCZYX"}, "photometric": "minisblack"}
SERIES_OF_STACKS = {
    "imagej": tiff(DATA.swapaxes(1, 2), imagej=True, metadata={"axes": "TZCYX"}),
    "tifffile": tiff(DATA, **AXES),
    "tifffile compressed": tiff(DATA, compression="zlib", **AXES),
    "lsm": makers.lsm([DATA]),
    "micro-manager": makers.micromanager([DATA]),
    "czi": makers.czi([DATA], 6, mosaic=True),
    "lif": makers.lif([DATA]),
    "deltavision": makers.deltavision(DATA, 2),
    "ics": makers.ics(DATA),
    "npy": makers.npy(DATA),
}


@pytest.mark.parametrize("kind", SERIES_OF_STACKS)
def test_a_file_cut_anywhere_gives_its_whole_volumes_or_is_refused(saved, kind):
    whole, kept = SERIES_OF_STACKS[kind], set()
    for size in range(len(whole) // 50, len(whole), len(whole) // 150):
        path = saved(whole[:size])
        try:
            found = parfocal.read(path)
        except parfocal.FileError:
            continue
        times, channels = found.shape[:2]
        assert np.array_equal(found, DATA[:times, :channels]), size
        kept.add(times)
        told = "cut-short" in [warning["code"] for warning in parfocal.info(path)["warnings"]]
        # A CZI file without its directory cannot know that nothing else is missing.
        assert told == (found.shape != DATA.shape or kind == "czi"), size
    assert kept >= {1, 2}


def test_an_nd2_run_that_was_stopped(saved, holds):
    path = saved(makers.nd2([DATA], frames=10))
    assert holds(path, DATA[:2])
    assert "2 of its 3 time points" in parfocal.info(path)["warnings"][0]["message"]
    with pytest.raises(parfocal.FileError, match="3 of the 4 planes"):
        parfocal.info(saved(makers.nd2([DATA], frames=3)))


def patched(content, offset, form, *values):
    return content[:offset] + struct.pack(form, *values) + content[offset + struct.calcsize(form) :]


def lies():
    plane, png = DATA[0, 0, 0], makers.every_kind()["arrays"][2]
    header = b"IHDR" + struct.pack(">II", 30000, 30000) + png[24:29]
    yield png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    for options in ({}, {"compression": "zlib"}, {"tile": (16, 16)}):
        yield patched(patched(tiff(plane, metadata=None, **options), 18, "<I", 40000), 30, "<I", 40000)
    yield tiff(plane, description="ImageJ=1\nimages=900000\nslices=900000", metadata=None)
    yield tiff(plane, description='{"shape": [9000000, 9000000, 16, 17]}', metadata=None)
    yield tiff(
        plane,
        description='<OME><Image><Pixels DimensionOrder="XYZCT" SizeZ="1000000" SizeT="1000000"/></Image></OME>',
        metadata=None,
    )
    yield tiff(plane, description="<OME>" + "<a>" * 300000 + "</a>" * 300000 + "</OME>", metadata=None)
    yield makers.npy(plane).replace(b"(16, 17), }      ", b"(99999, 99999), }")
    yield patched(makers.deltavision(DATA), 0, "<2i", 10**6, 10**6)
    yield makers.ics(DATA, zipped=True).replace(b"\t17\t16", b"\t170000\t160000")
    yield patched(makers.lif([DATA]), 9, "<I", 2**31)
    yield makers.lif([DATA]).replace(
        'NumberOfElements="17" O'.encode("utf-16le"), 'NumberOfElements="9e5" '.encode("utf-16le")
    )
    yield makers.nd2([DATA]).replace("uiHeight\0\x10\0".encode("utf-16le"), "uiHeight\0\0\x0f".encode("utf-16le"))
    yield makers.czi([DATA]).replace(
        struct.pack("<4siifi", b"Y", -9, 16, 0, 16), struct.pack("<4siifi", b"Y", -9, 10**6, 0, 10**6)
    )


@pytest.mark.skipif(not hasattr(os, "wait4"), reason="needs a child's peak of memory")
def test_a_header_that_claims_more_than_the_file_holds_is_refused_in_little_memory(saved):
    # From a small process of its own: a child starts with its parent's peak.
    measure = "import os,sys; _,s,u=os.wait4(os.spawnv(os.P_NOWAIT,sys.argv[1],sys.argv[1:]),0)"
    measure += "; print(os.waitstatus_to_exitcode(s),u.ru_maxrss)"
    for number, content in enumerate(lies()):
        command = [sys.executable, "-c", measure, os.environ["PARFOCAL_PROGRAM"], "info", saved(content), "--stats"]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        status, peak = map(int, done.stdout.split()[-2:])
        assert (status, "image.dat" in done.stderr) == (3, True), (number, done.stderr)
        assert peak * (1 if sys.platform == "darwin" else 1024) < 200e6, number


@pytest.mark.parametrize(("parser", "seeds"), makers.every_kind().items(), ids=list(makers.every_kind()))
def test_changed_bytes_end_in_an_image_or_a_file_error(saved, parser, seeds):
    chance, opened = random.Random(parser), 0
    for seed in seeds * 300:
        content = bytearray(seed)
        for _ in range(chance.randint(1, 4)):
            at = chance.randrange(len(content) - 4)
            change = chance.choice([chance.randbytes(1), b"\xff\xff\xff\x7f", b"\xff" * 4, bytes(4), b"9"])
            content[at : at + len(change)] = change
        with contextlib.suppress(parfocal.FileError):
            parfocal.read(saved(content))
            opened += 1
    assert 0 < opened < 300 * len(seeds)
