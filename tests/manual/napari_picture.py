"""Takes the manual's picture of the plugin in napari: napari_picture.py PICTURE"""

import subprocess
import sys
import tempfile

import napari
from qtpy.QtTest import QTest

from parfocal._jobs import PROGRAM
from parfocal.napari.reader import read_layers
from parfocal.napari.widget import ParfocalWidget

with tempfile.TemporaryDirectory() as folder:
    subprocess.run([PROGRAM, "simulate", "-o", folder], check=True, capture_output=True)
    viewer = napari.Viewer()
    viewer.window.resize(1366, 700)
    for data, options, _ in read_layers([f"{folder}/image.tif", f"{folder}/psf.tif"]):
        viewer.add_image(data, **options | {"visible": not viewer.layers})
    widget = ParfocalWidget(viewer)
    viewer.window.add_dock_widget(widget, name="Deconvolve and filter")
    widget.psf.fields["psf"].setCurrentText("psf.tif")
    widget.button.click()
    while widget.running:
        QTest.qWait(50)
    viewer.reset_view()
    QTest.qWait(500)
    widget.window().grab().save(sys.argv[1])
    viewer.close()
