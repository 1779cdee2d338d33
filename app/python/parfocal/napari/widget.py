"""The dock widget: deconvolves or filters a layer on a worker thread, and adds the result beside it."""

import json
import re
import threading
from collections.abc import Callable
from typing import Any

import napari
import numpy as np
from napari.layers import Layer
from napari.qt.threading import create_worker
from qtpy.QtCore import Qt, Signal
from qtpy.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QLabel,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

import parfocal
from parfocal import _core, _filtering
from parfocal.napari.form import Form, LayerBox, align_labels
from parfocal.napari.layers import Snapshot, stated_facts
from parfocal.napari.reader import LayerData

# A result covers its whole layer, so nothing picks a part of it, and corrections are operations of their own here.
_LEFT_OUT = ("crop", "channels", "times", "series", "axes", "before")
_MAPS: dict[str, dict[str, object]] = {
    "noise": {"colormap": "inferno"},
    "residual": {"colormap": "twilight_shifted", "contrast_limits": (-4, 4)},
}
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
        settings = [setting for name, setting in declared["settings"].items() if name not in _LEFT_OUT]

        def form_of(**marks: bool) -> Form:
            wanted = {"advanced": False, "of_optics": False, "of_image": False, "of_machine": False} | marks
            return Form(napari_viewer, [one for one in settings if wanted.items() <= one.items()])

        self._labels = {one["name"].replace("_", "-"): f"'{one['label']}'" for one in (*settings, _PSF)}
        self.image = LayerBox(napari_viewer)
        self.operation = QComboBox()
        self.forms = {"deconvolve": form_of()}
        self.operation.addItem("Deconvolve", "deconvolve")
        for kind in declared["filters"]:
            self.forms[kind["name"]] = Form(napari_viewer, kind["options"])
            self.operation.addItem(kind["label"], kind["name"])
            self.operation.setItemData(self.operation.count() - 1, kind["help"], Qt.ItemDataRole.ToolTipRole)
        self.grid = Form(napari_viewer, [declared["settings"]["voxel_size"]])
        self.skew = Form(napari_viewer, [one for one in settings if one["of_image"] and one["name"] != "voxel_size"])
        self.psf = Form(napari_viewer, [_PSF])
        self.optics = form_of(of_optics=True)
        self.more = QCheckBox("Advanced settings")
        self.advanced = form_of(advanced=True)
        self.machine = Form(napari_viewer, [setting for setting in settings if setting["of_machine"]])
        self.button = QPushButton()
        self.progress = QProgressBar()
        self.status = QLabel()
        self._lay_out()

        self.image.currentIndexChanged.connect(self._take_layer)
        for changed in (
            self.operation.currentIndexChanged,
            self.psf.fields["psf"].currentIndexChanged,
            self.more.toggled,
        ):
            changed.connect(self._refresh)
        self.button.clicked.connect(self._start_or_cancel)
        self._progressed.connect(self._show_progress)
        self._take_layer()

    @property
    def running(self) -> bool:
        return self._stop is not None

    def _lay_out(self) -> None:
        self.status.setTextFormat(Qt.TextFormat.PlainText)
        self.status.setWordWrap(True)
        self.status.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        head = QFormLayout()
        head.addRow("Layer", self.image)
        head.addRow("Operation", self.operation)
        settings = QWidget()
        column = QVBoxLayout(settings)
        column.setContentsMargins(0, 0, 0, 0)
        for widget in (
            self.grid,
            self.psf,
            self.optics,
            *self.forms.values(),
            self.more,
            self.skew,
            self.advanced,
            self.machine,
        ):
            column.addWidget(widget)
        column.addStretch()
        scrolled = QScrollArea()
        scrolled.setWidget(settings)
        scrolled.setWidgetResizable(True)
        scrolled.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        layout = QVBoxLayout(self)
        layout.addLayout(head)
        for widget in (scrolled, self.button, self.progress, self.status):
            layout.addWidget(widget)
        self.setMinimumWidth(58 * self.fontMetrics().averageCharWidth())

    def showEvent(self, event: Any) -> None:
        # Only now do the labels have napari's font.
        align_labels(self.findChildren(QFormLayout))
        super().showEvent(event)

    def _refresh(self, _: object = None) -> None:
        chosen = self.operation.currentData()
        for name, form in self.forms.items():
            form.setVisible(name == chosen)
        restores, more = chosen == "deconvolve", self.more.isChecked()
        self.grid.setVisible(chosen in ("deconvolve", "deskew", "ctf"))
        self.psf.setVisible(restores)
        self.optics.setVisible(restores and not self.psf.layers())
        self.skew.setVisible(restores and (more or bool(stated_facts(self.image.layer()).get("skew"))))
        self.advanced.setVisible(restores and more)
        self.machine.setVisible(more)
        self.button.setText("Cancel" if self.running else self.operation.currentText())
        self.button.setEnabled(self.running or self.image.layer() is not None)
        self.progress.setVisible(self.running)

    def _take_layer(self, _: object = None) -> None:
        """What was typed about the last layer's voxels does not hold for this one, nor do optics that it states."""
        for form in (self.grid, self.skew):
            for name in form.fields:
                form.set(name, None)
        stated = stated_facts(self.image.layer())
        skew = {f"skew_{key}": value for key, value in (stated.get("skew") or {}).items()}
        for form in (self.skew, self.forms["deskew"]):
            form.show_stated(skew)
        for name in self.optics.fields.keys() & stated.get("optics", {}).keys():
            self.optics.set(name, None)
        self.optics.show_stated(stated.get("optics", {}))
        self.grid.show_stated({"voxel_size": "the layer's scale"})
        self._refresh()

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
        name = self.operation.currentData()

        def stack_of(layer: Any) -> Any:
            return Snapshot(layer, self._viewer.dims.point).stack

        image, size = stack_of(self.image.layer()), self.grid.texts().get("voxel_size")

        def progress(fraction: float, stage: str) -> None:
            if stop.is_set():
                raise _CancelledError
            self._progressed.emit(fraction, stage)

        common: Any = {**self.machine.texts(), "progress": progress}
        options = self.forms[name].texts()
        if name != "deconvolve":
            images = {key: stack_of(layer) for key, layer in self.forms[name].layers().items()}
            given: Any = None if self.grid.isHidden() else size
            return lambda: {name: _filtering.run(name, image, options, common, images=images, voxel_size=given)}

        psf = stack_of(self.psf.layers()["psf"]) if self.psf.layers() else None
        common |= options | self.skew.texts() | self.advanced.texts() | ({} if psf else self.optics.texts())

        def deconvolve() -> dict[str, LayerData]:
            maps: dict[str, Any] | None = {} if options.get("check") else None
            result = parfocal.deconvolve(image, psf, voxel_size=size, maps=maps, **common)
            return {"deconvolved": result} | (maps or {})

        return deconvolve

    def _show_progress(self, fraction: float, stage: str) -> None:
        self.progress.setValue(round(100 * fraction))
        self.status.setText(stage)

    def _add_result(self, layers: dict[str, LayerData]) -> None:
        for what, (data, state, kind) in layers.items():
            if what in _MAPS:
                if not np.isfinite(data).any():
                    continue
                state |= _MAPS[what] | {"visible": False, "blending": "translucent"}
            layer = self._viewer.add_layer(Layer.create(data, state | {"name": f"{state['name']} {what}"}, kind))
            if what == "deconvolved" and not layer.rgb:
                # A few peaks are far brighter than the rest, which would look black beside them.
                odd_stride = (1 + data.size // 1_000_000) | 1
                bright = float(np.percentile(data.flat[::odd_stride], 99.9))
                layer.contrast_limits = (0, bright) if bright > 0 else layer.contrast_limits
        record = state["metadata"]["parfocal_record"]
        count = f", {record['volumes'][0]['iterations']} iterations" if "volumes" in record else ""
        lines = [f"Done in {record['seconds']:.2g} s on {record['devices'][0]['name']}{count}."]
        warnings = [warning["message"] for warning in record["warnings"]]
        verdict = parfocal.verdict(record)
        lines += [verdict] if verdict and not any(verdict in warning for warning in warnings) else []
        self.status.setText("\n".join(lines + warnings))

    def _fail(self, error: BaseException) -> None:
        # The engine names its settings by their flags.
        message = re.sub(r"--([a-z-]+)(?: [A-Z?,]+\b)?", lambda flag: self._labels.get(flag[1], flag[0]), str(error))
        self.status.setText("Cancelled." if isinstance(error, _CancelledError) else message)

    def _finish(self) -> None:
        self._stop = None
        self._refresh()
