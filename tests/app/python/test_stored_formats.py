"""What Parfocal has stored keeps opening, and what a later format holds is refused.

The window's preferences are opened in tests/ui, the annotation in test_convert.py, and a whole interrupted run in
tests/core.
"""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

import parfocal
from parfocal._tasks import Tasks

FIXTURES = Path(__file__).parents[2] / "fixtures"
PROGRAM = os.environ["PARFOCAL_PROGRAM"]
RECORDS = ["record-1.json", "record-checked-1.json", "record-2.json"]
WITH_SETTINGS = [*RECORDS, "preset-1.json", "settings-1.json", "preset-2.json"]


def load(path):
    return json.loads(path.read_text("utf-8"))


def save(path, content):
    path.write_text(json.dumps(content), "utf-8")


def released(name):
    return load(FIXTURES / name)


def layout(value, path=""):
    """Each key's path with its kind of value. A list counts as its items, and null says nothing of the kind."""
    if isinstance(value, dict):
        return {(path, "object")}.union(*(layout(inner, f"{path}/{key}") for key, inner in value.items()))
    if isinstance(value, list):
        return {(path, "list")}.union(*(layout(inner, f"{path}[]") for inner in value))
    return {(path, {type(None): "null", str: "text", bool: "flag"}.get(type(value), "number"))}


def lost(old, new):
    """The keys of `old` that `new` lacks, or has with another kind of value."""
    written = layout(new)
    paths = {path for path, _ in written}
    return {(path, kind) for path, kind in layout(old) - written if kind != "null" or path not in paths}


@pytest.fixture
def inputs(tmp_path, cli, noisy, psf):
    """Under the names that the fixtures use."""
    cli("simulate", "-o", ".", "--shape=12,48,48")
    parfocal.write(tmp_path / "psf.tif", psf, overwrite=True)
    parfocal.write(tmp_path / "cell.tif", noisy((9, 15, 21)), voxel_size=(0.25, 0.125, 0.125))


@pytest.mark.parametrize("name", WITH_SETTINGS)
def test_every_stored_setting_is_read(tmp_path, cli, noisy, name):
    parfocal.write(tmp_path / "series.tif", noisy((8, 2, 4, 24, 24)), voxel_size=(0.3, 0.1, 0.1))
    stored = released(name)
    settings = stored.get("settings", {key: value for key, value in stored.items() if key != "format"})
    optics = {} if settings["na"] != "auto" else {"na": 1.2, "immersion_index": 1.33, "emission_nm": "520"}
    if optics and stored["format"] > 1:
        optics["modality"] = "widefield"
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in optics.items()]
    found = cli("deconvolve", "series.tif", "--settings", FIXTURES / name, "--dry-run", *flags)["settings"]
    assert {key: found[key] for key in settings} == settings | optics


def test_the_fixture_of_the_settings_has_none_at_its_default(cli, inputs):
    usual = cli("deconvolve", "cell.tif", "--psf", "psf.tif", "--dry-run")["settings"]
    assert not [key for key, value in released("settings-1.json").items() if usual.get(key) == value]


@pytest.mark.parametrize("name", RECORDS)
def test_a_stored_record_repeats_its_run_and_keeps_its_keys(tmp_path, cli, inputs, name):
    record = cli("deconvolve", "--settings", FIXTURES / name, "-o", "again.tif")
    assert record["format"] == 2 and record["inputs"] == released(name)["inputs"]
    assert not lost(released(name), record)
    assert parfocal.info(tmp_path / "again.tif")["record"]["settings"] == record["settings"]


def test_the_record_of_a_filter_keeps_its_keys(cli, inputs):
    record = cli("filter", "blur", "image.tif", "-o", "blurred.tif", "--sigma=1", "--device=cpu")
    assert record["format"] == 1 and not lost(released("filter-record-1.json"), record)


@pytest.mark.parametrize("name", [*WITH_SETTINGS, "filter-record-1.json"])
def test_newer_settings_and_records_are_refused(tmp_path, cli, inputs, name):
    save(tmp_path / name, released(name) | {"format": 3})
    error = cli("deconvolve", "cell.tif", "--psf", "psf.tif", "--settings", name, status=3)["error"]
    assert f"{name} comes from a newer Parfocal" in error["message"]


def test_an_interrupted_run_keeps_its_keys_and_a_newer_one_is_refused(tmp_path, cli, inputs):
    run = "deconvolve image.tif --psf psf.tif -o out.tif --device=cpu --iterations=100000 --memory=400K".split()  # noqa: SIM905
    state = tmp_path / ".out.tif.resume/state.json"
    with subprocess.Popen([PROGRAM, *run], cwd=tmp_path) as process:
        deadline = time.monotonic() + 60
        while not state.exists() and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.02)
        process.kill()
    old, new = released("resume-1.json"), load(state)
    # The run has finished no volume, and those are listed as in a record. Its checksums may not be ready.
    new["finished"] = cli("deconvolve", "cell.tif", "--psf", "psf.tif", "--iterations=1", "--device=cpu")["volumes"]
    new["sha256"] = new["sha256"] or new["inputs"]
    new["checkpoints"]["0,1"] = new["checkpoints"]["0,0"]
    # The search for the count no longer runs on the whole volume, so it has no part in a checkpoint.
    gone = {path.split("/")[-1] for path, _ in lost(old, new)}
    assert new["format"] == 2 and gone <= {"searching", "deviance", "deviance[]"}

    save(state, old | {"format": 3})
    assert "newer Parfocal" in cli(*run, "--resume", status=3)["error"]["message"]
    assert load(state) == old | {"format": 3}


@pytest.fixture
def on_a_cluster(tmp_path, noisy, psf):
    """Leaves the fixture as the work of an interrupted run, and gives the tasks that resume it."""

    def interrupted(**identity):
        parfocal.write(tmp_path / "cell.tif", noisy((2, 1, 9, 15, 21)))
        job = (tmp_path / "cell.tif", tmp_path / "out.ome.zarr", psf, None, "cpu", None, False, True)
        Tasks.of(*job, {"iterations": "5"}).prepare()
        (begun,) = tmp_path.glob(".*.cluster/*/job.json")
        stamps = load(begun)["identity"]["inputs"]
        shutil.copytree(FIXTURES / "cluster-1", begun.parent, dirs_exist_ok=True)
        old = load(begun)
        save(begun, old | {"identity": old["identity"] | {"inputs": stamps} | identity})
        return Tasks.of(*job, {"iterations": "5"})

    return interrupted


def test_a_run_of_format_1_on_a_cluster_is_resumed(on_a_cluster):
    tasks = on_a_cluster()
    tasks.prepare()
    survey = tasks.estimate((0, 0), None, None)
    record = tasks.publish([tasks.solve((time_point, 0), survey) for time_point in (0, 1)])
    assert json.loads(survey) == released("cluster-1/survey-0-0.json")
    assert record["volumes"][0] == released("cluster-1/volume-0-0.json")["volumes"][0]
    assert record["volumes"][1]["iterations"] == 5 and parfocal.read(tasks.output)[1].max() > 0


def test_a_newer_run_on_a_cluster_is_refused(on_a_cluster):
    with pytest.raises(parfocal.FileError, match="newer Parfocal"):
        on_a_cluster(format=3).prepare()


def test_a_newer_annotation_is_passed_over_with_a_warning(tmp_path, psf):
    parfocal.write(path := tmp_path / "cell.ome.zarr", psf)
    attributes = load(path / ".zattrs")
    attributes["parfocal"]["format"] = 2
    save(path / ".zattrs", attributes)
    with pytest.warns(parfocal.ParfocalWarning, match="newer Parfocal"):
        assert (parfocal.read(path) == psf).all()


def test_the_manual_names_every_fixture():
    """The folder of screens holds pictures of the window, which are no format."""
    page = (FIXTURES.parents[1] / "docs/stored-files.md").read_text("utf-8")
    assert not [path.name for path in FIXTURES.iterdir() if path.name != "screens" and f"`{path.name}`" not in page]


def test_a_microscope_of_format_1_gives_its_psf_voxel_size_and_shifts(cli, tmp_path, noisy):
    parfocal.write(tmp_path / "plain.tif", noisy((1, 2, 9, 24, 24)))
    microscope = FIXTURES / "room-1.microscope.tif"
    record = cli("deconvolve", "plain.tif", "--microscope", microscope, "--iterations", 1, "--device", "cpu")
    assert [Path(psf["file"]).name for psf in record["psfs"]] == [microscope.name] * 2
    assert "1.5,-2" in record["settings"]["before"]
    assert None not in parfocal.info(tmp_path / "plain_deconvolved.tif")["voxel_um"]
