"""The plugin runs by macro in a real ImageJ, and gives what the command line gives."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile

import parfocal

IMAGEJ = os.environ.get("PARFOCAL_TEST_IMAGEJ")
needs_imagej = pytest.mark.skipif(
    not (IMAGEJ and os.environ.get("DISPLAY")), reason="PARFOCAL_TEST_IMAGEJ is not set, or ImageJ has no display."
)
AWKWARD = "a $(cell) & 'b'"


@pytest.fixture
def macro(cli, tmp_path, noisy):
    """Runs a macro on a stack of two time points and two channels, and gives what ImageJ has printed."""
    for name in ("imagej/plugins", "temporary"):
        (tmp_path / name).mkdir(parents=True)
    assert Path(cli("install-plugin", "imagej")["plugin"]).name == "Parfocal_.jar"
    calibration = {"imagej": True, "resolution": (10, 10)}
    facts = {"spacing": 0.3, "unit": "um"}
    stack = noisy((2, 9, 2, 30, 40)).astype("u2")
    tifffile.imwrite(
        tmp_path / "cell.tif", stack, **calibration, metadata={"axes": "TZCYX", "mode": "composite", **facts}
    )
    spot = np.exp(-np.square(np.mgrid[-3:4, -4:5, -4:5]).sum(0) / 3).astype("f4")
    tifffile.imwrite(tmp_path / "spot.tif", spot, **calibration, metadata={"axes": "ZYX", **facts})

    def run(text):
        start = f"folder = {json.dumps(f'{tmp_path}/')}; open(folder + 'spot.tif'); open(folder + 'cell.tif');"
        (tmp_path / "test.ijm").write_text(start + text, "utf-8")
        java = ["java", f"-Djava.io.tmpdir={tmp_path}/temporary", f"-Duser.home={tmp_path}"]
        words = [*java, f"-Dplugins.dir={tmp_path}/imagej", "-jar", IMAGEJ, "-batch", tmp_path / "test.ijm"]
        done = subprocess.run(words, capture_output=True, text=True, timeout=60)
        assert not list((tmp_path / "temporary").glob("parfocal*"))
        return done.stdout + done.stderr

    return run


@needs_imagej
def test_a_selection_with_an_open_psf_gives_the_crop_of_the_command_line(macro, cli, tmp_path):
    printed = macro(f"""selectImage("spot.tif"); rename("my spot"); selectImage("cell.tif"); rename("{AWKWARD}");
        Stack.setChannel(2); run("Magenta"); makeOval(20, 4, 30, 18);
        run("Deconvolve", "psf=[my spot] iterations=5 device=cpu psf_as_is");
        print("title " + getTitle()); saveAs("tiff", folder + "plugin.tif");""")
    assert f"title {AWKWARD}_deconvolved" in printed and "5 iterations" in printed
    cli(
        "deconvolve", "cell.tif", "--psf=spot.tif", "--iterations=5", "--device=cpu", "--psf-as-is", "--crop=:,4:22,20:"
    )
    ours, right = tmp_path / "plugin.tif", tmp_path / "cell_deconvolved.tif"
    assert np.array_equal(parfocal.read(ours), parfocal.read(right))
    assert parfocal.info(ours)["voxel_um"] == pytest.approx([0.3, 0.1, 0.1])
    with tifffile.TiffFile(ours) as file:
        assert list(file.imagej_metadata["LUTs"][1][:, -1]) == [255, 0, 255]


@needs_imagej
def test_optics_give_the_model_of_the_command_line(macro, cli, tmp_path):
    optics = {"modality": "confocal", "na": 1.2, "immersion_index": "water", "emission_nm": "520,600"}
    options = {**optics, "excitation_nm": "488,561", "iterations": 3, "device": "cpu"}
    given = " ".join(f"{key}={value}" for key, value in options.items())
    macro(f'run("Deconvolve", "{given}"); saveAs("tiff", folder + "plugin.tif");')
    cli("deconvolve", "cell.tif", *(f"--{key.replace('_', '-')}={value}" for key, value in options.items()))
    assert np.array_equal(parfocal.read(tmp_path / "plugin.tif"), parfocal.read(tmp_path / "cell_deconvolved.tif"))


@needs_imagej
def test_an_error_is_shown_as_it_is_and_ends_the_macro(macro):
    printed = macro('run("Deconvolve", "psf=spot.tif iterations=many"); print("went on");')
    assert "--iterations" in printed and "went on" not in printed


def test_another_folder_is_refused(cli, tmp_path):
    assert "not the folder of Fiji" in str(cli("install-plugin", tmp_path, status=3)["error"])


def test_the_settings_are_listed_with_their_groups(cli):
    listed = {one["key"]: one for one in cli("settings")["settings"]}
    assert listed["na"]["group"] == "optics" and listed["iterations"]["usual"] == "auto"
    assert "widefield" in listed["modality"]["choices"]


@needs_imagej
def test_a_check_opens_its_maps(macro):
    printed = macro("""run("Deconvolve", "psf=spot.tif iterations=3 device=cpu check");
        print(isOpen("cell_noise"), isOpen("cell_residual"), getTitle());""")
    assert "1 1 cell_deconvolved" in printed
