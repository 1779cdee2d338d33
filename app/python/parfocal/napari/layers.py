"""Between napari's layers and the engine's five axes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import dask.array
import numpy as np
from napari.layers import Labels

from parfocal._coordinates import AXIS_NAMES
from parfocal._stacks import Stack
from parfocal.errors import UsageError
from parfocal.napari.reader import LayerData

_PLACEMENT = ("scale", "translate", "rotate", "shear", "affine", "units", "axis_labels")
_LOOK = ("colormap", "blending", "gamma", "rgb")
_SERIES = "S"


class Snapshot:
    """What work on a layer needs. It is taken on the GUI thread, and reads no voxel.

    Of a layer with a slider for its series, it takes the series that the viewer shows at `position`.
    """

    def __init__(self, layer: Any, position: Sequence[float]) -> None:
        self._name: str = layer.name
        self._is_labels = isinstance(layer, Labels)
        self._axes = _axes_of(layer)
        self._state = {key: getattr(layer, key) for key in _PLACEMENT + (() if self._is_labels else _LOOK)}
        self._metadata = dict(layer.metadata)
        data = layer.data[0] if layer.multiscale else layer.data
        # Such as the arrays of Zarr, which are not to be read on this thread.
        data = data if isinstance(data, np.ndarray | dask.array.Array) else dask.array.asarray(data)
        self._dtype = data.dtype
        if self._axes.startswith(_SERIES):
            shown = int(np.clip(np.rint(layer.world_to_data(position)[0]), 0, len(data) - 1))
            self._name += f" series {shown}" if len(data) > 1 else ""
            self._state["translate"] = [layer.translate[0] + shown * layer.scale[0], *layer.translate[1:]]
            data = data[shown]
        stated = stated_facts(layer)
        rgb = bool(getattr(layer, "rgb", False))
        facts = {key: stated.get(key) for key in ("skew", "bit_depth", "record")}
        facts["alpha"] = rgb and data.shape[-1] == 4
        facts["channels"] = [stated["optics"]] if "optics" in stated and "C" not in self._axes else []
        stack = Stack.along(self._axes.lstrip(_SERIES), data, self._name)
        self.stack = replace(stack, voxel_size=voxel_um(layer), facts=facts, named=True, relabel=self._layer_data)

    def _layer_data(self, result: Any, part: Any) -> LayerData:
        """A result as a layer that lies where this one does. A deskewed one has a voxel size of its own."""
        data = np.asarray(result)[np.newaxis] if self._axes.startswith(_SERIES) else np.asarray(result)
        made = part["result"]
        own = {"skew": made["skew"], "bit_depth": None} | ({"voxel_um": made["voxel_um"]} if part["deskewed"] else {})
        metadata = {"parfocal": self._metadata.get("parfocal", {}) | own, "parfocal_record": part["record"]}
        state = self._state | {"name": self._name, "metadata": self._metadata | metadata}
        if part["deskewed"]:
            sizes = dict(zip("ZYX", made["voxel_um"], strict=True))
            for key, new in (("scale", sizes), ("units", dict.fromkeys(sizes, "µm"))):
                state[key] = [new.get(axis) or old for axis, old in zip(self._axes, state[key], strict=False)]
        if state.get("rgb") and self._dtype == np.uint8 and part["keeps_units"]:
            data = np.clip(np.rint(data), 0, 255).astype(np.uint8)
        return data, state, "labels" if self._is_labels and data.dtype.kind != "f" else "image"


def stated_facts(layer: Any) -> dict[str, Any]:
    """Gives what the reader has found in the layer's file."""
    return {} if layer is None else dict(layer.metadata.get("parfocal", {}))


def _axes_of(layer: Any) -> str:
    """By the layer's labels if they name its axes, and otherwise T, Z, Y, X or T, C, Z, Y, X."""
    labels = [label.lower() for label in layer.axis_labels]
    series = _SERIES if labels[0] == "series" else ""
    count = layer.ndim - len(series)
    axes = "".join(AXIS_NAMES.get(label, "") for label in labels)
    if len(set(axes)) != count:
        axes = "TCZYX" if count >= 5 else "TZYX"[-count:]
    axes += "C" if getattr(layer, "rgb", False) else ""
    if count > 5 or len(set(axes)) < len(axes):
        raise UsageError(f"{layer.name} has more axes than T, C, Z, Y and X. Split it first.")
    return series + axes


def voxel_um(layer: Any) -> list[float | None]:
    """Z, Y, X from the layer's scale, which counts as µm unless it has a unit. A scale of one pixel is unknown."""
    sizes: dict[str, float] = {}
    for axis, scale, unit in zip(_axes_of(layer), layer.scale, layer.units, strict=False):
        if (1 * unit).check("[length]"):
            sizes[axis] = (abs(scale) * unit).to("micrometer").magnitude
        elif any(one != 1 for one in layer.scale):
            sizes[axis] = abs(scale)
    from_file = stated_facts(layer).get("voxel_um")
    if from_file and from_file[0] is None and sizes.get("Z") == sizes.get("X"):
        sizes.pop("Z", None)
    return [sizes.get(axis) for axis in "ZYX"]
