"""Runs the commands in the manual's sh blocks, on small images under the names that the pages use."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import makers
import numpy as np
import pytest

import parfocal

ROOT = Path(__file__).parents[3]
PROGRAM = Path(os.environ["PARFOCAL_PROGRAM"])
WINDOW = PROGRAM.with_stem("parfocal-gui")
OURS = re.compile(r"(?:build/bin/)?(parfocal|parfocal-gui)")
# These two hold only the commands that install and build, which the workflows run.
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [page for page in PAGES if page.name not in ("installing.md", "architecture.md")]
NOT_RUN = {
    "./dev": "It builds, and runs this test.",
    "pip": "It fetches packages. tests/peers installs the wheel.",
    "cmake": "It installs the C library, as test_c_interface.py does.",
}


def blocks(page):
    """The language and the text of each."""
    return re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def commands_in(block):
    lines = (shlex.split(line, comments=True) for line in block.replace("\\\n", " ").splitlines())
    return [words for words in lines if words]


def examples():
    """A block runs in order, in one folder."""
    for page in PAGES:
        ours = [
            [words for words in commands_in(text) if OURS.fullmatch(words[0])]
            for language, text in blocks(page)
            if language == "sh"
        ]
        for number, block in enumerate(filter(None, ours), 1):
            yield pytest.param(block, id=f"{page.relative_to(ROOT).as_posix()}-{number}")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    random = np.random.default_rng(1)

    def spot(shape, centre):
        squares = sum((place - middle) ** 2 for place, middle in zip(np.indices(shape), centre, strict=True))
        return np.exp(-squares / 3).astype(np.float32)

    def beads(shape, *centres):
        return random.poisson(20 + 2000 * sum(spot(shape, centre) for centre in centres)).astype(np.uint16)

    cell, psf = beads((9, 36, 36), (4, 9, 12), (5, 24, 20)), spot((9, 11, 11), (4, 5, 5))
    images = {
        **dict.fromkeys(("cell.tif", "day1/first.tif", "day2/second.tif", "in.ome.zarr"), cell),
        **dict.fromkeys(("psf.tif", "psf-blue.tif", "psf-green.tif"), psf),
        "two-colours.tif": np.stack([cell, cell[:, ::-1]]),
        "beads.tif": beads((17, 64, 64), (8, 16, 16), (8, 18, 46), (8, 46, 30)),
        "flat.tif": random.poisson(1000, cell.shape[1:]).astype(np.uint16),
        "dark.tif": np.full(cell.shape[1:], 5, np.uint16),
    }
    for name, image in images.items():
        (folder / name).parent.mkdir(exist_ok=True)
        parfocal.write(folder / name, image, voxel_size=(0.25, 0.1, 0.1))
    xml = makers.CZI_XML.replace("<Color>", "<ExcitationWavelength>488</ExcitationWavelength><Color>")
    (folder / "cell.czi").write_bytes(makers.czi([cell[None, None]], xml=xml))
    return folder


@pytest.fixture
def folder(inputs, tmp_path):
    return shutil.copytree(inputs, tmp_path / "work")


def run(command, folder, **variables):
    done = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, encoding="utf-8", timeout=300
    )
    assert done.returncode == 0, f"{command}\n{done.stderr}"
    return done.stdout


def value_of(words, *flags):
    return next((words[at + 1] for at, word in enumerate(words) if word in flags), None)


def outputs_of(words, folder):
    """What the manual promises of a command, given without the program's name."""
    output = value_of(words, "-o", "--output")
    if words[0] == "convert":
        return [words[2]]
    if words[0] == "simulate":
        return [f"{output}/{name}.tif" for name in ("image", "psf", "truth")]
    if words[0] == "filter":
        return [output, f"{output}.json"]
    if words[0] != "deconvolve" or "--dry-run" in words:
        return [output] if output else []
    given = [Path(word) for word in words[1 : next((at for at, word in enumerate(words) if word[0] == "-"), None)]]
    images = [one for path in given for one in ((folder / path).glob("*.tif") if not path.suffix else [path])]
    ending = value_of(words, "--format") or "tif"
    if not output:
        results = [f"{image.with_suffix('')}_deconvolved.{ending}" for image in images]
    else:
        results = [f"{output}/{image.stem}_deconvolved.{ending}" for image in images] if images[1:] else [output]
    maps = [output.replace(".", f"_{kind}.", 1) for kind in ("trust", "residual") if "--check" in words]
    return [*results, *(f"{name}.json" for name in results), *maps, *filter(None, [value_of(words, "--comparison")])]


def run_window(words, folder):
    """Off the screen, with preferences of its own, and with a screenshot so that it ends."""
    if not WINDOW.exists():
        pytest.skip("This build has no window.")
    if sys.platform != "linux" and "CI" not in os.environ:
        pytest.skip("The window would change your own preferences, which only Linux lets a test move.")
    words = words if "--screenshot" in words else [*words, "--screenshot", "window.png"]
    run([WINDOW, *words], folder, QT_QPA_PLATFORM="offscreen", XDG_CONFIG_HOME=str(folder.parent / "preferences"))
    return [value_of(words, "--screenshot")]


@pytest.mark.filterwarnings("ignore::parfocal.ParfocalWarning")
@pytest.mark.parametrize("block", list(examples()))
def test_an_example_runs_and_writes_its_outputs(folder, block):
    for name, *words in block:
        before = set(folder.rglob("*"))
        if name.endswith("-gui"):
            outputs = run_window(words, folder)
        else:
            printed, outputs = run([PROGRAM, *words], folder), outputs_of(words, folder)
            assert outputs or (printed and set(folder.rglob("*")) == before), words
        for output in (folder / name for name in outputs):
            assert output.exists() and output not in before, words
            if output.suffix != ".json":
                assert np.nanmax(parfocal.read(output)) > 0, words


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_no_command_is_passed_over(page):
    for language, text in blocks(page):
        if language == "sh":
            for first, *rest in commands_in(text):
                assert OURS.fullmatch(first) or (first in NOT_RUN and not any(map(OURS.fullmatch, rest))), text
        elif page.name != "reference.md":  # Whose blocks give each command's form.
            assert not re.search(rf"^\s*(\$ )?{OURS.pattern} ", text, re.MULTILINE), f"Mark it as sh: {text}"


@pytest.mark.filterwarnings("ignore::parfocal.ParfocalWarning")
@pytest.mark.parametrize("name", ["scripting.md", "libraries.md"])
def test_the_examples_in_python_run(folder, monkeypatch, name):
    run([PROGRAM, "simulate", "-o", ".", "--shape=12,48,48", "--overwrite"], folder)
    monkeypatch.chdir(folder)
    texts = [text for language, text in blocks(ROOT / "docs" / name) if language == "python"]
    assert texts
    for text in texts:
        exec(text, {})


def test_the_example_of_a_local_cluster_runs(folder):
    (example,) = (text for _, text in blocks(ROOT / "docs/cluster.md") if "local_cluster" in text)
    (folder / "example.py").write_text(example, "utf-8")
    run([sys.executable, "example.py"], folder)
    assert parfocal.read(folder / "out.ome.zarr").max() > 0


def test_the_flags_of_the_window_are_all_listed(tmp_path):
    if not WINDOW.exists() or sys.platform == "win32":
        pytest.skip("This build has no window, or one that shows its help in a dialog.")
    declared = set(re.findall(r"^  (--[\w-]+)", run([WINDOW, "--help"], tmp_path, QT_QPA_PLATFORM="offscreen"), re.M))
    section = (
        (ROOT / "docs/command-line.md").read_text("utf-8").partition("## Starting the window")[2].split("\n## ")[0]
    )
    assert set(re.findall(r"^\| `(--[\w-]+)", section, re.MULTILINE)) == declared - {"--help-all"}
