"""The plugin in a real napari window."""

import time

import dask.array
import napari
import numpy as np
import pytest
import tifffile
from qtpy.QtCore import Qt
from qtpy.QtTest import QTest
from scipy import ndimage

import parfocal


@pytest.fixture
def viewer():
    """A new one each time, since napari may crash in Mesa when it draws after a layer was removed."""
    viewer = napari.Viewer()
    yield viewer
    viewer.close()


@pytest.fixture
def widget(viewer):
    return viewer.window.add_plugin_dock_widget("parfocal")[1]


def run(widget, operation, **fields):
    widget.operation.setCurrentIndex(widget.operation.findData(operation))
    for name, value in fields.items():
        widget.forms[operation].set(name, value)
    QTest.mouseClick(widget.button, Qt.MouseButton.LeftButton)


def wait_until(done):
    deadline = time.monotonic() + 120
    while not done():
        assert time.monotonic() < deadline
        QTest.qWait(10)


def test_a_file_opens_calibrated_and_is_deconvolved_in_place(tmp_path, viewer, widget):
    image = np.random.default_rng(1).poisson(100, (2, 2, 6, 24, 28)).astype(np.uint16)
    parfocal.write(tmp_path / "cell.ome.tif", image, voxel_size=(0.3, 0.1, 0.1), channel_names=["DAPI", "<b>GFP"])
    assert not widget.button.isEnabled()
    _, layer = viewer.open(tmp_path / "cell.ome.tif", plugin="parfocal")
    assert layer.name == "cell.ome.tif <b>GFP" and np.array_equal(layer.data, image[:, 1])
    np.testing.assert_allclose(layer.scale, (1, 0.3, 0.1, 0.1))
    layer.translate = (0, 1, 2, 3)
    widget.image.setCurrentText(layer.name)
    run(widget, "deconvolve", iterations=4)
    wait_until(lambda: not widget.running)
    assert "NA" in widget.status.text() and len(viewer.layers) == 2

    optics = {"modality": "widefield", "na": 1.2, "immersion_index": 1.33, "emission_nm": 520}
    for name, value in optics.items():
        widget.optics.set(name, value)
    run(widget, "deconvolve")
    wait_until(lambda: not widget.running)
    result = viewer.layers[layer.name + " deconvolved"]
    right = parfocal.deconvolve(image[:, 1:], iterations=4, voxel_size=(0.3, 0.1, 0.1), **optics)
    np.testing.assert_allclose(result.data, right[:, 0], rtol=1e-4)
    for key in ("scale", "translate", "units", "axis_labels"):
        assert list(getattr(result, key)) == list(getattr(layer, key))
    assert "4 iterations" in widget.status.text() and widget.image.layer() is layer


def test_the_window_answers_during_a_run_and_cancels_it(viewer, widget, pair):
    viewer.add_image(pair[0], name="image")
    viewer.add_image(pair[1], name="psf")
    widget.psf.fields["psf"].setCurrentText("psf")
    assert not widget.optics.isVisible()
    run(widget, "deconvolve", iterations=100000)
    wait_until(lambda: "Iteration" in widget.status.text())
    assert widget.button.text() == "Cancel"
    QTest.mouseClick(widget.button, Qt.MouseButton.LeftButton)
    wait_until(lambda: not widget.running)
    assert widget.status.text() == "Cancelled." and len(viewer.layers) == 2


def test_filters_keep_labels_colours_and_time(viewer, widget):
    labels = np.zeros((9, 9), np.uint16)
    labels[4, 4] = 700
    picture = np.random.default_rng(2).integers(0, 255, (20, 20, 3), np.uint8)
    movie = np.random.default_rng(3).random((5, 20, 20))
    viewer.add_labels(labels, scale=(2, 2))
    run(widget, "dilate-labels", radius=1)
    wait_until(lambda: not widget.running)
    grown = viewer.layers[-1]
    assert isinstance(grown, napari.layers.Labels) and grown.data.sum() == 5 * 700 and list(grown.scale) == [2, 2]
    for values, options, sigma, step in [
        (picture, {"rgb": True}, (1, 1, 0), 0.51),
        (movie, {"axis_labels": list("tyx")}, (0, 1, 1), 1e-5),
    ]:
        layer = viewer.add_image(values, **options)
        widget.image.setCurrentText(layer.name)
        run(widget, "blur", sigma=1)
        wait_until(lambda: not widget.running)
        assert viewer.layers[-1].rgb == layer.rgb
        np.testing.assert_allclose(viewer.layers[-1].data, ndimage.gaussian_filter(1.0 * values, sigma), atol=step)


def test_a_picture_over_its_flat_is_not_rounded_to_black(viewer, widget):
    viewer.add_image(np.full((20, 20, 3), 60, np.uint8), rgb=True)
    viewer.add_image(np.full((20, 20), 200), name="flat")
    widget.forms["flat-field"].fields["flat"].setCurrentText("flat")
    run(widget, "flat-field")
    wait_until(lambda: not widget.running)
    np.testing.assert_allclose(viewer.layers[-1].data, 0.3, rtol=1e-6)


def test_every_series_opens_lazily_and_the_one_in_view_is_checked(tmp_path, viewer, widget):
    random = np.random.default_rng(5)
    light = ndimage.gaussian_filter(20 + 1e5 * (random.random((12, 48, 50)) < 0.002), 1.5)
    wells = random.poisson(light, (3, *light.shape)).astype(np.uint16)
    psf = ndimage.gaussian_filter(np.pad([[[1.0]]], 5), 1.5)
    with tifffile.TiffWriter(tmp_path / "plate.ome.tif") as writer:
        for values in (*wells, wells[0, :2]):
            writer.write(values, photometric="minisblack", metadata={"axes": "ZYX"})
    plate, other = viewer.open(tmp_path / "plate.ome.tif", plugin="parfocal")
    assert isinstance(plate.data, dask.array.Array) and plate.axis_labels[0] == "series"
    assert np.array_equal(plate.data, wells) and np.array_equal(other.data, wells[0, :2]) and not other.visible

    viewer.add_image(psf, name="psf")
    widget.psf.fields["psf"].setCurrentText("psf")
    viewer.dims.set_point(0, 2)
    run(widget, "deconvolve", iterations=5, check="true")
    wait_until(lambda: not widget.running)
    maps, record = {}, {}
    right = parfocal.deconvolve(wells[2], psf, iterations=5, maps=maps, record=record)
    for what, values in {"deconvolved": right, **maps}.items():
        layer = viewer.layers[f"{plate.name} series 2 {what}"]
        np.testing.assert_allclose(layer.data[0], values, rtol=1e-3, atol=1e-3)
        assert layer.translate[0] == 2
    assert parfocal.verdict(record) in widget.status.text()


def test_a_skewed_layer_gives_an_upright_one_at_its_true_scale(viewer, widget, pair):
    viewer.add_image(pair[0], scale=(0.4, 0.1, 0.1))
    run(widget, "deskew", skew_deg=30)
    wait_until(lambda: not widget.running)
    right = parfocal.filters.deskew(pair[0], 30, voxel_size=(0.4, 0.1, 0.1))
    np.testing.assert_allclose(viewer.layers[-1].data, right, rtol=1e-5)
    np.testing.assert_allclose(viewer.layers[-1].scale, (0.2, 0.1, 0.1))


def test_what_a_layer_states_is_shown_but_not_typed_in(viewer, widget, pair):
    optics = {"modality": "widefield", "na": 1.2, "excitation_nm": 488}
    viewer.add_image(pair[0], metadata={"parfocal": {"optics": optics}})
    assert widget.optics.fields["na"].placeholderText() == "1.2" and widget.optics.texts() == {}
    assert widget.optics.fields["modality"].currentText() == "Automatic: Widefield"
    widget.grid.set("voxel_size", "1,1,1")
    viewer.add_image(pair[0], name="next")
    widget.image.setCurrentText("next")
    assert widget.grid.texts() == {} and widget.optics.fields["na"].placeholderText() == "auto"
    widget.optics.set("na", 0.5)
    widget.optics.set("emission_nm", 520)
    widget.image.setCurrentIndex(0)
    assert widget.optics.texts() == {"emission_nm": "520"}
