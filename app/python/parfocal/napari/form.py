"""A form that is made from the engine's own declarations."""

from collections.abc import Iterable, Mapping
from typing import Any

from napari.layers import Image, Labels
from qtpy.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget


class LayerBox(QComboBox):
    """Chooses one of the viewer's images or labels."""

    def __init__(self, viewer: Any, nothing: str | None = None) -> None:
        super().__init__()
        self._viewer, self._nothing = viewer, nothing
        self._layers: list[Any] = []
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for event in (viewer.layers.events.inserted, viewer.layers.events.removed, viewer.layers.events.renamed):
            event.connect(self._refill)
        self._refill()

    def layer(self) -> Any:
        return self._layers[self.currentIndex()] if self.currentIndex() >= 0 else None

    def _refill(self, _: object = None) -> None:
        chosen = self.layer()
        self.blockSignals(True)
        self._layers = [None] if self._nothing else []
        self._layers += [layer for layer in self._viewer.layers if isinstance(layer, Image | Labels)]
        self.clear()
        self.addItems([self._nothing if layer is None else layer.name for layer in self._layers])
        self.setCurrentIndex(next((i for i, layer in enumerate(self._layers) if layer is chosen), 0))
        self.blockSignals(False)
        if self.layer() is not chosen:
            self.currentIndexChanged.emit(self.currentIndex())


class Form(QWidget):
    def __init__(self, viewer: Any, fields: Iterable[Mapping[str, Any]]) -> None:
        super().__init__()
        self.fields: dict[str, Any] = {}
        self._usual: dict[str, str] = {}
        layout = QFormLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for field in fields:
            if field.get("image"):
                widget = LayerBox(viewer, field.get("nothing", "None"))
            elif field["choices"]:
                widget = QComboBox()
                for value, label in field["choices"].items():
                    widget.addItem(label, value)
                widget.setCurrentIndex(max(widget.findData(field["usual"]), 0))
                widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            else:
                widget = QLineEdit("" if field["usual"] else field["example"])
                widget.setPlaceholderText(field["usual"].strip(","))
            widget.setToolTip(field["help"])
            layout.addRow(field["label"] + (f" ({field['unit']})" if field["unit"] else ""), widget)
            self.fields[field["name"]] = widget
            self._usual[field["name"]] = field.get("usual", "")

    def show_stated(self, stated: Mapping[str, object]) -> None:
        """Shows what "auto" stands for. It is not typed in, since a value that is given says more than a file's."""
        for name, widget in self.fields.items():
            value = stated.get(name)
            if isinstance(widget, QLineEdit):
                text = f"{value:g}" if isinstance(value, int | float) else value
                widget.setPlaceholderText(self._usual[name].strip(",") if value is None else str(text))
            elif self._usual[name] == "auto":
                label = widget.itemText(widget.findData(value)) if value else ""
                widget.setItemText(widget.findData("auto"), f"Automatic: {label}" if label else "Automatic")

    def set(self, name: str, value: object) -> None:
        widget = self.fields[name]
        if isinstance(widget, QComboBox):
            widget.setCurrentIndex(max(widget.findData(value), 0))
        else:
            widget.setText("" if value is None else f"{value:g}" if isinstance(value, float) else str(value))

    def texts(self) -> dict[str, str]:
        """As the command line takes them, without those that are left as they were."""
        found = {
            name: widget.currentData() if isinstance(widget, QComboBox) else widget.text().strip()
            for name, widget in self.fields.items()
            if not isinstance(widget, LayerBox)
        }
        return {name: text for name, text in found.items() if text and text != self._usual[name]}

    def layers(self) -> dict[str, Any]:
        boxes = {name: widget for name, widget in self.fields.items() if isinstance(widget, LayerBox)}
        return {name: box.layer() for name, box in boxes.items() if box.layer() is not None}


def align_labels(layouts: Iterable[QFormLayout]) -> None:
    """Makes forms that lie above one another read as one."""
    role = QFormLayout.ItemRole.LabelRole
    labels = [layout.itemAt(row, role).widget() for layout in layouts for row in range(layout.rowCount())]
    width = max(label.sizeHint().width() for label in labels)
    for label in labels:
        label.setMinimumWidth(width)
