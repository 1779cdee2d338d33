"""The dock widget: deconvolves or filters a layer on a worker thread, and adds the result beside it."""

import json
import threading
from collections.abc import Callable
from typing import Any

import napari
from napari.layers import Layer
from napari.qt.threading import create_worker
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import QComboBox, QFormLayout, QLabel, QProgressBar, QPushButton, QVBoxLayout, QWidget

import parfocal
from parfocal import _core, _filtering
from parfocal.napari.form import Form, LayerBox
from parfocal.napari.layers import Snapshot, voxel_um

_SETTINGS = ("voxel_size", "method", "iterations", "sharpness", "tv", "background", "saturation")
_PSF = {
    "name": "psf",
    "label": "PSF",
    "help": "A layer that shows a point of light, or a model from the optics below.",
    "unit": "",
    "image": True,
    "nothing": "Model from the optics",
}


class _CancelledError(Exception):
    pass


class ParfocalWidget(QWidget):
    _progressed = Signal(float, str)

    def __init__(self, napari_viewer: "napari.Viewer") -> None:
        super().__init__()
        self._viewer = napari_viewer
        self._stop: threading.Event | None = None
        declared = json.loads(_core.declarations())
        settings = declared["settings"]

        self.image = LayerBox(napari_viewer)
        self.operation = QComboBox()
        self.forms = {"deconvolve": Form(napari_viewer, [*(settings[name] for name in _SETTINGS), _PSF])}
        self.operation.addItem("Deconvolve", "deconvolve")
        # A result lies on the grid of its layer, which a deskewed one would not.
        for kind in (kind for kind in declared["filters"] if kind["name"] != "deskew"):
            self.forms[kind["name"]] = Form(napari_viewer, kind["options"])
            self.operation.addItem(kind["label"], kind["name"])
            self.operation.setItemData(self.operation.count() - 1, kind["help"], Qt.ItemDataRole.ToolTipRole)
        self.optics = Form(napari_viewer, [setting for setting in settings.values() if setting["of_optics"]])
        self.machine = Form(napari_viewer, [settings["device"], settings["memory"]])
        self.button = QPushButton()
        self.progress = QProgressBar()
        self.status = QLabel()
        self._lay_out()

        self.image.currentIndexChanged.connect(self._take_optics)
        self.image.currentIndexChanged.connect(self._refresh)
        self.operation.currentIndexChanged.connect(self._refresh)
        self.forms["deconvolve"].fields["psf"].currentIndexChanged.connect(self._refresh)
        self.button.clicked.connect(self._start_or_cancel)
        self._progressed.connect(self._show_progress)
        self._take_optics()
        self._refresh()

    @property
    def running(self) -> bool:
        return self._stop is not None

    def _lay_out(self) -> None:
        self.status.setTextFormat(Qt.TextFormat.PlainText)
        self.status.setWordWrap(True)
        self.forms["deconvolve"].fields["voxel_size"].setPlaceholderText("the layer's scale")
        head = QFormLayout()
        head.addRow("Layer", self.image)
        head.addRow("Operation", self.operation)
        layout = QVBoxLayout(self)
        layout.addLayout(head)
        for widget in (*self.forms.values(), self.optics, self.machine, self.button, self.progress, self.status):
            layout.addWidget(widget)
        layout.addStretch()

    def _refresh(self, _: object = None) -> None:
        chosen = self.operation.currentData()
        for name, form in self.forms.items():
            form.setVisible(name == chosen)
        self.optics.setVisible(chosen == "deconvolve" and not self.forms[chosen].layers())
        self.button.setText("Cancel" if self.running else self.operation.currentText())
        self.button.setEnabled(self.running or self.image.layer() is not None)
        self.progress.setVisible(self.running)

    def _take_optics(self, _: object = None) -> None:
        layer = self.image.layer()
        optics = {} if layer is None else layer.metadata.get("parfocal", {}).get("optics", {})
        for name in self.optics.fields:
            self.optics.set(name, optics.get(name))

    def _start_or_cancel(self) -> None:
        if self._stop is not None:
            self._stop.set()
            return
        stop = threading.Event()
        try:
            work = self._make_work(stop)
        except parfocal.ParfocalError as error:
            self.status.setText(str(error))
            return
        self._stop = stop
        self._show_progress(0, "Starting")
        self._refresh()
        worker = create_worker(
            work, _connect={"returned": self._add_result, "errored": self._fail}, _start_thread=False
        )
        worker.finished.connect(self._finish)
        # Or a closed viewer would wait for the whole run.
        self.destroyed.connect(lambda: stop.set())
        worker.start()

    def _make_work(self, stop: threading.Event) -> Callable[[], Any]:
        """Reads the form now. What it gives touches no widget and no layer."""
        name, image = self.operation.currentData(), Snapshot(self.image.layer())
        form = self.forms[name]
        options, others = form.texts(), {key: Snapshot(layer) for key, layer in form.layers().items()}
        size = voxel_um(self.image.layer())
        record: dict[str, Any] = {}

        def progress(fraction: float, stage: str) -> None:
            if stop.is_set():
                raise _CancelledError
            self._progressed.emit(fraction, stage)

        common: Any = {**self.machine.texts(), "progress": progress, "record": record}
        if name != "deconvolve":
            if name == "ctf" and size[1] and size[2]:
                options.setdefault("pixel-um", f"{size[1]},{size[2]}")

            def apply_filter() -> Any:
                images = {key: other.tczyx() for key, other in others.items()}
                result = _filtering.run(name, image.tczyx(), options, common, images=images, alpha=image.alpha)
                return image.layer_data(result, name, record)

            return apply_filter

        common |= {"voxel_size": size} | options | ({} if others else self.optics.texts())
        common["psf_voxel_size"] = voxel_um(form.layers()["psf"]) if others else None

        def deconvolve() -> Any:
            result = parfocal.deconvolve(image.tczyx(), others["psf"].tczyx() if others else None, **common)
            return image.layer_data(result, "deconvolved", record)

        return deconvolve

    def _show_progress(self, fraction: float, stage: str) -> None:
        self.progress.setValue(round(100 * fraction))
        self.status.setText(stage)

    def _add_result(self, layer_data: Any) -> None:
        self._viewer.add_layer(Layer.create(*layer_data))
        record = layer_data[1]["metadata"]["parfocal_record"]
        count = f", {record['volumes'][0]['iterations']} iterations" if "volumes" in record else ""
        lines = [f"Done in {record['seconds']:.2g} s on {record['devices'][0]['name']}{count}."]
        self._say("\n".join(lines + [warning["message"] for warning in record["warnings"]]))

    def _fail(self, error: BaseException) -> None:
        self._say("Cancelled." if isinstance(error, _CancelledError) else str(error))

    def _say(self, message: str) -> None:
        """The engine knows a layer only as an argument."""
        self.status.setText(message.replace("`image`", "The layer"))

    def _finish(self) -> None:
        self._stop = None
        self._refresh()
