"""Opens microscope files as calibrated layers, one for each channel. A plane is read when it is shown."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import dask.array
import numpy as np

import parfocal
from parfocal._files import series_numbers
from parfocal._lazy import LazyFile
from parfocal._settings import warn

LayerData = tuple[Any, dict[str, Any], str]
Paths = str | Path | Sequence[str]
Series = tuple[Any, dict[str, Any]]  # Its Dask array, and what `parfocal.info` says of it.

_COLOURS = ("green", "magenta", "cyan", "yellow", "red", "blue")
_ALIKE_IN = ("sizes", "dtype", "voxel_um", "skew", "channels")


def get_reader(path: Paths) -> Callable[[Paths], list[LayerData]] | None:
    """Leaves a folder that is no image to other plugins. For a file, reading it tells the user what is wrong."""
    try:
        for one in _listed(path):
            if Path(one).is_dir():
                parfocal.info(one)
    except parfocal.ParfocalError:
        return None
    return read_layers


def read_layers(path: Paths) -> list[LayerData]:
    return [layer for one in _listed(path) for layer in _layers_of(one)]


def _listed(path: Paths) -> Sequence[str]:
    return [str(path)] if isinstance(path, str | Path) else path


def _layers_of(path: str) -> list[LayerData]:
    """Series that are alike, as the wells of a plate are, share their layers and get a slider. Others are hidden."""
    file = LazyFile(path)
    first = file.source(None)[1]
    groups: dict[str, list[Series]] = {}
    for number in series_numbers(first):
        values, facts = file.array(number if first["series"] > 1 else None)
        warn(facts["warnings"])
        groups.setdefault(repr([facts[key] for key in _ALIKE_IN]), []).append((values, facts))
    layers = []
    for group in groups.values():
        facts = group[0][1]
        name = Path(path).name
        if len(groups) > 1:
            name += f" {facts['series_name'] or 'series ' + str(facts['series_number'])}"
        visible = any(own["series_number"] == first["series_number"] for _, own in group)
        layers += _channels_of(group, name, visible)
    return layers


def _channels_of(group: list[Series], name: str, visible: bool) -> list[LayerData]:
    facts = group[0][1]
    z, y, x = facts["voxel_um"]
    sizes = {"series": len(group)} | {axis: facts["sizes"][axis.upper()] for axis in "tzyx"}
    # napari needs a number. An unknown step is shown as wide as a pixel, and stays unknown in the metadata.
    scales = {"series": 1, "t": 1} | {axis: size or x or 1 for axis, size in zip("zyx", (z, y, x), strict=True)}
    axes = [axis for axis, size in sizes.items() if axis in ("y", "x") or size > 1]
    kept = tuple(slice(None) if axis in axes else 0 for axis in sizes)
    several = len(facts["channels"]) > 1
    layers = []
    for number, channel in enumerate(facts["channels"]):
        stated = {key: value for key, value in channel.items() if value is not None}
        options = {
            "name": name + (f" {channel['name'] or number + 1}" if several else ""),
            "visible": visible,
            "scale": [scales[axis] for axis in axes],
            "units": ["µm" if x and axis in ("z", "y", "x") else "pixel" for axis in axes],
            "axis_labels": axes,
            "rgb": False,
            "multiscale": False,
            "colormap": (channel["color"] or _COLOURS[number % len(_COLOURS)]) if several else "gray",
            "blending": "additive" if several else "translucent",
            "contrast_limits": _limits(group[0][0][0, number]) if visible else None,
            "metadata": {
                "parfocal": {
                    "voxel_um": facts["voxel_um"],
                    "optics": stated,
                    "skew": facts["skew"],
                    "bit_depth": facts["optics"]["bit_depth"],
                    "record": facts["record"],
                }
            },
        }
        layers.append((dask.array.stack([values[:, number] for values, _ in group])[kept], options, "image"))
    return layers


def _limits(volume: Any) -> tuple[float, float] | None:
    """Goes by the middle plane. napari would take the first, which is often out of focus and dark."""
    plane = np.asarray(volume[len(volume) // 2], float)
    finite = plane[np.isfinite(plane)]
    return (min(finite.min(), 0), finite.max()) if finite.size and finite.max() > min(finite.min(), 0) else None
