"""Every series of a file is restored, and a batch says what it leaves out."""

import os
import subprocess

import makers
import numpy as np
import pytest
import tifffile

import parfocal
import parfocal.dask

QUICK = ("--psf", "kernel.tif", "--iterations", 2, "--device", "cpu")


@pytest.fixture
def positions(tmp_path, noisy, psf):
    """Writes a file of three positions, and gives the result that each must have."""
    tifffile.imwrite(tmp_path / "kernel.tif", psf)
    stacks = [noisy((6, 20, 24), seed).astype("u2") for seed in range(3)]
    (tmp_path / "day").mkdir()
    (tmp_path / "day/wells.lif").write_bytes(makers.lif([stack[None, None] for stack in stacks]))
    return [parfocal.deconvolve(stack, psf, iterations=2, device="cpu") for stack in stacks]


def same(path, expected):
    return np.allclose(parfocal.read(path).squeeze(), expected, rtol=1e-4, atol=1e-2)


def test_one_file_keeps_the_name_and_the_keys_of_its_first_series(cli, tmp_path, positions):
    report = cli("deconvolve", "day/wells.lif", "-o", "out.ome.tif", "--comparison", "see.png", *QUICK)
    names = ["out.ome.tif", "out_s1.ome.tif", "out_s2.ome.tif"]
    assert report["output"] == names[0] and [result["output"] for result in report["results"]] == names
    assert all(same(tmp_path / name, result) for name, result in zip(names, positions, strict=True))
    assert (tmp_path / "see_s2.png").exists()
    assert len({result["sha256"]["image"] for result in report["results"]}) == 1
    assert not any(warning["code"] == "first-series" for result in report["results"] for warning in result["warnings"])


@pytest.mark.parametrize(("record", "series"), [("out.tif.json", 0), ("out_s2.tif.json", 2)])
def test_a_record_repeats_its_own_series_alone(cli, tmp_path, positions, record, series):
    cli("deconvolve", "day/wells.lif", "-o", "out.tif", "--series", "all", *QUICK)
    assert "results" not in cli("deconvolve", "--settings", record, "-o", "again.tif")
    assert same(tmp_path / "again.tif", positions[series])


def test_a_chosen_series_is_the_only_one(cli, tmp_path, positions):
    assert "results" not in cli("deconvolve", "day/wells.lif", "--series", 1, *QUICK)
    assert [path.name for path in tmp_path.glob("day/*.tif")] == ["wells_s1_deconvolved.tif"]


@pytest.mark.usefixtures("positions")
def test_convert_and_filter_take_every_series(cli, tmp_path):
    cli("convert", "day/wells.lif", "copy.tif")
    cli("filter", "blur", "day/wells.lif", "--sigma", 1, "-o", "soft.tif", "--device", "cpu")
    assert np.array_equal(parfocal.read(tmp_path / "copy_s2.tif"), parfocal.read(tmp_path / "day/wells.lif", series=2))
    assert len(list(tmp_path.glob("soft*.tif"))) == 3


def test_dask_takes_every_series(tmp_path, positions, psf):
    work = parfocal.dask.deconvolve(
        tmp_path / "day/wells.lif", tmp_path / "out.ome.zarr", psf, iterations=2, device="cpu"
    )
    record = work.compute(scheduler="synchronous")
    assert record["output"].endswith("out.ome.zarr") and len(record["results"]) == 3
    assert same(tmp_path / "out.ome.zarr", positions[0]) and same(tmp_path / "out_s2.ome.zarr", positions[2])


@pytest.mark.usefixtures("positions")
def test_a_batch_names_what_it_leaves_out_and_looks_before_it_takes_a_file_for_a_psf(cli, tmp_path, noisy):
    z, y, x = np.mgrid[-4:5, -16:17, -16:17]
    tifffile.imwrite(tmp_path / "day/green_psf.tif", np.exp(-(z * z + y * y + x * x) / 4).astype("f4"))
    tifffile.imwrite(tmp_path / "day/HeLa_PSF-GFP.tif", noisy((6, 48, 48)))
    tifffile.imwrite(tmp_path / "day/old_deconvolved.tif", noisy((6, 20, 20)))
    (tmp_path / "day/notes.txt").write_text("Monday")
    report = cli("deconvolve", "day", "-o", "out", *QUICK)
    made = {os.path.basename(result["output"]) for result in report["results"]}
    assert made == {f"{name}_deconvolved.tif" for name in ("HeLa_PSF-GFP", "wells", "wells_s1", "wells_s2")}
    left_out = {os.path.basename(entry["file"]) for entry in report["left_out"]}
    assert left_out == {"green_psf.tif", "old_deconvolved.tif", "notes.txt"}


@pytest.mark.usefixtures("positions")
def test_a_set_of_files_gives_each_position_once(cli, tmp_path, noisy):
    (tmp_path / "set").mkdir()
    images = "".join(
        '<Image><Pixels DimensionOrder="XYZCT" SizeZ="5" SizeC="2">'
        + "".join(
            f'<TiffData FirstC="{c}" PlaneCount="5"><UUID FileName="{p}{c}.ome.tif">{p}{c}</UUID></TiffData>'
            for c in (0, 1)
        )
        + "</Pixels></Image>"
        for p in "ab"
    )
    for name in ("a0", "a1", "b0", "b1"):
        xml = f'<OME UUID="{name}">{images}</OME>'
        tifffile.imwrite(tmp_path / f"set/{name}.ome.tif", noisy((5, 12, 12)), description=xml, metadata=None)
    report = cli("deconvolve", "set", "-o", "out", *QUICK)
    assert [os.path.basename(result["output"]) for result in report["results"]] == [
        "a0_deconvolved.tif",
        "b0_deconvolved.tif",
    ]
    assert "results" not in cli("deconvolve", "set/b0.ome.tif", *QUICK)


@pytest.mark.usefixtures("positions")
def test_no_result_of_a_batch_replaces_another_of_its_inputs(cli, tmp_path, noisy):
    for name in ("a.tif", "a_deconvolved.tif"):
        tifffile.imwrite(tmp_path / name, noisy((5, 12, 12)))
    before = (tmp_path / "a_deconvolved.tif").read_bytes()
    report = cli("deconvolve", "a.tif", "./a_deconvolved.tif", "--overwrite", *QUICK, status=3)
    assert "never replaces an input" in str(report["results"][0]["error"])
    assert (tmp_path / "a_deconvolved.tif").read_bytes() == before


@pytest.mark.usefixtures("positions")
def test_of_two_runs_to_one_output_the_second_is_told_of_the_first(tmp_path, noisy):
    tifffile.imwrite(tmp_path / "a.tif", noisy((16, 96, 96)))
    words = [
        os.environ["PARFOCAL_PROGRAM"],
        "deconvolve",
        "a.tif",
        "-o",
        "out.tif",
        "--psf",
        "kernel.tif",
        "--device",
        "cpu",
    ]
    runs = [subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    said = "".join(run.communicate()[1] for run in runs)
    assert sorted(run.returncode for run in runs) == [0, 3]
    assert "already exists" in said or "Another run" in said


@pytest.mark.skipif(not os.path.exists("/proc"), reason="Only Linux has names that are not Unicode.")
@pytest.mark.usefixtures("positions")
def test_a_record_repeats_a_run_whose_file_name_is_not_utf8(tmp_path, noisy):
    def run(*words):
        subprocess.run([os.environ["PARFOCAL_PROGRAM"], "deconvolve", *map(str, words)], cwd=tmp_path, check=True)

    for seed, name in enumerate((b"caf\xe8.tif", b"caf\xe9.tif")):
        (tmp_path / os.fsdecode(name)).write_bytes(makers.tiff(noisy((5, 12, 12), seed)))
    run(os.fsdecode(b"caf\xe9.tif"), "-o", "out.tif", *QUICK)
    run("--settings", "out.tif.json", "-o", "again.tif")
    assert np.array_equal(tifffile.imread(tmp_path / "again.tif"), tifffile.imread(tmp_path / "out.tif"))
