"""Between napari's layers and the engine's five axes."""

from typing import Any

import numpy as np
from napari.layers import Labels
from numpy.typing import NDArray

from parfocal.errors import UsageError

_PLACEMENT = ("scale", "translate", "rotate", "shear", "affine", "units", "axis_labels")
_LOOK = ("colormap", "blending", "gamma", "rgb")


class Snapshot:
    """What work on a layer needs. It is taken on the GUI thread, and reads no voxel until it is asked to."""

    def __init__(self, layer: Any) -> None:
        self.name: str = layer.name
        self._data = layer.data[0] if layer.multiscale else layer.data
        self._is_labels = isinstance(layer, Labels)
        axes = _axes_of(layer)
        self._order = axes + "".join(axis for axis in "TCZYX" if axis not in axes)
        self.alpha = bool(getattr(layer, "rgb", False)) and self._data.shape[-1] == 4
        self._state = {key: getattr(layer, key) for key in _PLACEMENT + (() if self._is_labels else _LOOK)}
        self._state["metadata"] = dict(layer.metadata)

    def tczyx(self) -> NDArray[Any]:
        data = np.asarray(self._data)
        return data.reshape(data.shape + (1,) * (5 - data.ndim)).transpose(
            [self._order.index(axis) for axis in "TCZYX"]
        )

    def layer_data(self, result: NDArray[Any], what: str, record: dict[str, Any]) -> tuple[Any, dict[str, Any], str]:
        """A result as a layer that lies where this one does."""
        data = result.transpose(["TCZYX".index(axis) for axis in self._order]).reshape(self._data.shape)
        state = self._state | {
            "name": f"{self.name} {what}",
            "metadata": self._state["metadata"] | {"parfocal_record": record},
        }
        if state.get("rgb") and self._data.dtype == np.uint8 and record.get("keeps_units", True):
            data = np.clip(np.rint(data), 0, 255).astype(np.uint8)
        return data, state, "labels" if self._is_labels and data.dtype.kind != "f" else "image"


def _axes_of(layer: Any) -> str:
    """By the layer's labels if they name its axes, and otherwise T, Z, Y, X or T, C, Z, Y, X."""
    names = {"t": "T", "time": "T", "c": "C", "channel": "C", "z": "Z", "y": "Y", "x": "X"}
    axes = "".join(names.get(label.lower(), "") for label in layer.axis_labels)
    if len(set(axes)) != layer.ndim:
        axes = "TCZYX" if layer.ndim >= 5 else "TZYX"[-layer.ndim :]
    axes += "C" if getattr(layer, "rgb", False) else ""
    if layer.ndim > 5 or len(set(axes)) < len(axes):
        raise UsageError(f"{layer.name} has more axes than T, C, Z, Y and X. Split it first.")
    return axes


def voxel_um(layer: Any) -> list[float | None]:
    """Z, Y, X from the layer's scale, which counts as µm unless it has a unit. A scale of one pixel is unknown."""
    sizes: dict[str, float] = {}
    for axis, scale, unit in zip(_axes_of(layer), layer.scale, layer.units, strict=False):
        if (1 * unit).check("[length]"):
            sizes[axis] = (abs(scale) * unit).to("micrometer").magnitude
        elif any(one != 1 for one in layer.scale):
            sizes[axis] = abs(scale)
    from_file = layer.metadata.get("parfocal", {}).get("voxel_um")
    if from_file and from_file[0] is None and sizes.get("Z") == sizes.get("X"):
        sizes.pop("Z", None)
    return [sizes.get(axis) for axis in "ZYX"]
