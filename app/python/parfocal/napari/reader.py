"""Opens microscope files as calibrated layers, one for each channel."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import parfocal

LayerData = tuple[Any, dict[str, Any], str]
Paths = str | Sequence[str]

_COLOURS = ("green", "magenta", "cyan", "yellow", "red", "blue")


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
    return [path] if isinstance(path, str) else path


def _layers_of(path: str) -> list[LayerData]:
    facts, image = parfocal.info(path), parfocal.read(path)
    z, y, x = facts["voxel_um"]
    # napari needs a number. An unknown step is shown as wide as a pixel, and stays unknown in the metadata.
    axes = {
        "t": (1, "pixel"),
        **{name: (size or x or 1, "µm" if x else "pixel") for name, size in zip("zyx", (z, y, x), strict=True)},
    }
    axes = {name: axis for name, axis in axes.items() if name in "yx" or facts["sizes"][name.upper()] > 1}
    several = len(facts["channels"]) > 1
    layers = []
    for number, channel in enumerate(facts["channels"]):
        options = {
            "name": Path(path).name + (f" {channel['name'] or number + 1}" if several else ""),
            "scale": [size for size, _ in axes.values()],
            "units": [unit for _, unit in axes.values()],
            "axis_labels": list(axes),
            "rgb": False,
            "colormap": (channel["color"] or _COLOURS[number % len(_COLOURS)]) if several else "gray",
            "blending": "additive" if several else "translucent",
            "metadata": {"parfocal": {"voxel_um": facts["voxel_um"], "optics": channel}},
        }
        layers.append((image[:, number].reshape([facts["sizes"][name.upper()] for name in axes]), options, "image"))
    return layers
