"""Other formats are read through the real Bio-Formats, and our results open in it and in ImageJ."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import makers
import numpy as np
import pytest

import parfocal

JAR, IMAGEJ, DATA = (os.environ.get(f"PARFOCAL_TEST_{name}") for name in ("BIOFORMATS", "IMAGEJ", "DATA"))
needs_data = pytest.mark.skipif(not DATA, reason="PARFOCAL_TEST_DATA is not set.")
REAL = Path(DATA or "", "real/files")
VSI = REAL / "vsi/vsi-ets-test-jpg2k.vsi"


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """Has Parfocal use the jar, and gives the folder of its temporary files."""
    if not JAR:
        pytest.skip("PARFOCAL_TEST_BIOFORMATS is not set.")
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("PARFOCAL_FIJI", JAR)
    for name in ("TMPDIR", "TMP"):
        monkeypatch.setenv(name, str(tmp_path / "temporary"))
    return tmp_path / "temporary"


def test_without_fiji_the_message_says_what_to_install(cli, saved):
    error = str(cli("info", saved(b"OLYMPUSRAWFORMAT" + bytes(99), "a.oir"), status=3)["error"])
    assert "Olympus OIR" in error and "install Fiji" in error and "damaged" not in error


@needs_data
def test_an_olympus_vsi_with_its_optics_and_without_its_overview(cli, temporary):
    facts = cli("info", VSI)
    assert (facts["series"], list(facts["sizes"].values())) == (1, [1, 2, 11, 1682, 1645])
    assert np.allclose(facts["voxel_um"], (1, 0.10833, 0.10833), rtol=1e-3)
    assert [(one["na"], one["emission_nm"]) for one in facts["channels"]] == [(1.42, 455), (1.42, 518)]
    assert not list(temporary.iterdir())


def whole_metamorph_set(folder):
    """The public sample promises 42 planes, but its stacks were cut down to 5."""
    shutil.copytree(REAL / "metamorph", folder, copy_function=shutil.copyfile)
    folder.chmod(0o700)
    index = folder / "sample_3ch_2pos_mixed-z.nd"
    index.write_bytes(index.read_bytes().replace(b'"NZSteps", 42', b'"NZSteps", 5'))
    return folder


@needs_data
@pytest.mark.usefixtures("temporary")
def test_a_metamorph_set_that_lacks_planes_is_refused():
    with pytest.raises(parfocal.FileError, match="all files that belong to it"):
        parfocal.read(REAL / "metamorph/sample_3ch_2pos_mixed-z.nd", series=3)


@needs_data
@pytest.mark.usefixtures("temporary")
def test_a_metamorph_set_under_an_awkward_name_gives_the_voxels_of_its_stacks(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    folder = whole_metamorph_set(tmp_path / "细胞 $(x) 100% 'a' +")
    served = parfocal.read(folder / "sample_3ch_2pos_mixed-z.nd", series=3)
    stacks = [parfocal.read(folder / f"sample_3ch_2pos_mixed-z_{name}_s2.stk") for name in ("w2Conf561", "w3Conf488")]
    assert served.shape == (1, 2, 5, 3, 2) and np.array_equal(served.ravel(), np.concatenate(stacks).ravel())


@needs_data
@pytest.mark.usefixtures("temporary")
def test_a_batch_takes_the_parts_of_a_set_only_through_it(cli, tmp_path):
    parfocal.write(tmp_path / "kernel.tif", np.ones((1, 1, 1), "f4"))
    folder = whole_metamorph_set(tmp_path / "set")
    report = cli("deconvolve", folder, "--psf", "kernel.tif", "--iterations", 1, "--device", "cpu", "-o", "out")
    assert (len(report["results"]), len(report["left_out"])) == (4, 6)


@pytest.mark.usefixtures("temporary")
def test_a_compression_that_parfocal_lacks_goes_to_bio_formats(saved):
    data = makers.sample((3, 40, 50))
    path = saved(
        makers.tiff(
            data, compression=33005, compressionargs={"reversible": True}, metadata=None, photometric="minisblack"
        ),
        "a.tif",
    )
    assert "Bio-Formats" in parfocal.info(path)["format"] and np.array_equal(
        parfocal.read(path).reshape(data.shape), data
    )


def test_a_file_that_bio_formats_refuses_too(cli, saved, temporary):
    assert "Bio-Formats cannot read" in str(cli("info", saved(b"no image", "a.oib"), status=3)["error"])
    assert not list(temporary.iterdir())


@needs_data
@pytest.mark.skipif(os.name == "nt", reason="It sends signals.")
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, None)])
def test_an_interrupted_run_leaves_no_temporary_file(tmp_path, temporary, sent, status):
    words = [os.environ["PARFOCAL_PROGRAM"], "convert", VSI, tmp_path / "out.tif"]
    with subprocess.Popen(words, start_new_session=True) as run:
        while not list(tmp_path.glob(".*")) and run.poll() is None:
            time.sleep(0.02)
        os.killpg(run.pid, sent) if status else run.kill()
    assert status in (None, run.returncode) and not (tmp_path / "out.tif").exists()
    deadline = time.monotonic() + 30
    while list(temporary.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not list(temporary.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="It makes a link.")
@pytest.mark.usefixtures("temporary")
def test_fiji_is_found_in_a_usual_place_or_remembered(cli, tmp_path, monkeypatch, saved):
    for name in ("Desktop/Fiji.app", "elsewhere"):
        (tmp_path / name / "jars/bio-formats").mkdir(parents=True)
        (tmp_path / name / "jars/bio-formats/formats-gpl-7.3.1.jar").symlink_to(JAR)
    for name in ("PARFOCAL_FIJI", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert cli("fiji")["fiji"] == str(tmp_path / "Desktop/Fiji.app")
    assert "Bio-Formats" in cli("info", saved(b"P5\n2 2\n255\nabcd", "a.pgm"))["format"]
    assert "does not hold Bio-Formats" in str(cli("fiji", "temporary", status=3)["error"])
    cli("fiji", "elsewhere")
    assert cli("fiji")["fiji"] == str(tmp_path / "elsewhere")
    (stored,) = tmp_path.rglob("fiji.json")
    fixture = Path(__file__).parents[2] / "fixtures/fiji-1.json"
    stored.write_text(fixture.read_text().replace("/opt/Fiji.app", str(tmp_path / "elsewhere")))
    assert cli("fiji")["fiji"] == str(tmp_path / "elsewhere")


@pytest.fixture
def result(tmp_path, noisy, psf, cli):
    """Gives a function that saves a result of two time points and channels with that ending."""
    parfocal.write(
        tmp_path / "a.tif", noisy((2, 2, 5, 12, 14)), voxel_size=(0.3, 0.1, 0.1), channel_names=["GFP", "a & b"]
    )
    parfocal.write(tmp_path / "kernel.tif", psf)

    def save(ending):
        cli("deconvolve", "a.tif", "--psf", "kernel.tif", "--iterations", 2, "--device", "cpu", "-o", f"out{ending}")
        return tmp_path / f"out{ending}"

    return save


@pytest.mark.usefixtures("temporary")
@pytest.mark.parametrize("ending", [".tif", ".ome.tif", ".btf"])
def test_results_open_in_bio_formats(result, ending):
    path = result(ending)
    # This ending sends the file to Bio-Formats, which then goes by its content.
    served = shutil.copy(path, path.with_name("copy.ipl"))
    facts = parfocal.info(served)
    assert "Bio-Formats" in facts["format"] and np.array_equal(parfocal.read(served), parfocal.read(path))
    assert np.allclose(facts["voxel_um"], (0.3, 0.1, 0.1))
    assert ending == ".tif" or [channel["name"] for channel in facts["channels"]] == ["GFP", "a & b"]


@pytest.mark.skipif(not IMAGEJ, reason="PARFOCAL_TEST_IMAGEJ is not set.")
def test_results_open_in_imagej(tmp_path, result):
    path = result(".tif")
    (tmp_path / "Show.java").write_text("""public class Show { public static void main(String[] names) {
        ij.ImagePlus image = new ij.io.Opener().openImage(names[0]);
        ij.measure.Calibration size = image.getCalibration();
        System.out.println(image.getNFrames() + " " + image.getNSlices() + " " + image.getNChannels() + " "
            + size.pixelDepth + " " + size.pixelHeight + " " + size.pixelWidth + " "
            + image.getStack().getSliceLabel(1));
        for (int plane = 1; plane <= image.getStackSize(); ++plane)
            for (float value : (float[]) image.getStack().getPixels(plane)) System.out.println(value);
        System.exit(0);
    } }""")
    subprocess.run(["javac", "-cp", IMAGEJ, "Show.java"], cwd=tmp_path, check=True)
    words = ["java", "-Djava.awt.headless=true", "-cp", IMAGEJ + os.pathsep + ".", "Show", path]
    head, *values = subprocess.run(words, cwd=tmp_path, check=True, capture_output=True, text=True).stdout.splitlines()
    assert np.allclose([float(word) for word in head.split()[:6]], (2, 5, 2, 0.3, 0.1, 0.1)) and head.endswith("GFP")
    assert np.array_equal(np.array(values, "f4"), parfocal.read(path).swapaxes(1, 2).ravel())
