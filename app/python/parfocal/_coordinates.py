"""Reads an image's axes, voxel size and optics from the labels of an xarray DataArray, and writes them there.

Whatever belongs to an axis is kept in coordinates, so that it stays true when the array is sliced.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from parfocal.errors import UsageError

AXIS_NAMES = {"t": "T", "time": "T", "c": "C", "ch": "C", "channel": "C", "z": "Z", "y": "Y", "x": "X"}
# These are in lower case, where the micro sign and the Greek letter still differ.
_MICROMETRES = {
    **dict.fromkeys(("µm", "\N{GREEK SMALL LETTER MU}m", "um", "micron", "micrometer", "micrometre"), 1.0),
    **dict.fromkeys(("nm", "nanometer", "nanometre"), 1e-3),
    **dict.fromkeys(("mm", "millimeter", "millimetre"), 1e3),
    **dict.fromkeys(("m", "meter", "metre"), 1e6),
    **dict.fromkeys(("px", "pixel", "voxel"), None),
}
_CHANNEL_TEXTS = ("color", "modality")
_CHANNEL_NUMBERS = (
    *("na", "immersion_index", "sample_index", "emission_nm", "excitation_nm"),
    *("pinhole_au", "pinhole_um", "sheet_um", "depth_um", "magnification"),
)
_OWN_ATTRIBUTES = ("bit_depth", "skew_deg", "skew_axis", "parfocal_record")


def axes_of(array: Any, name: str) -> str:
    """Goes by the names of the dimensions. If none of them names an axis, they are the last of T, C, Z, Y, X."""
    axes = "".join(AXIS_NAMES.get(str(dim).lower(), "") for dim in array.dims)
    if axes and len(set(axes)) != array.ndim:
        raise UsageError(
            f"{name} has the dimensions {', '.join(map(str, array.dims))}. "
            "Rename each to one of t, c, z, y and x, or choose one position along it with isel."
        )
    return axes or "TCZYX"[-array.ndim :]


def _coordinate(array: Any, axes: str, axis: str) -> Any:
    """Gives None for an axis that the array lacks, or that has no coordinate."""
    return dict(array.coords).get(array.dims[axes.index(axis)]) if axis in axes else None


def _step(coordinate: Any) -> float | None:
    """Gives the mean distance between neighbours, with its sign, and without the rounding of the subtraction."""
    if coordinate is None or coordinate.dtype.kind not in "uif":
        return None
    if coordinate.size < 2:
        return float(coordinate.attrs["step"]) if "step" in coordinate.attrs else None
    return float(f"{np.diff(coordinate.values.astype(float)).mean():.12g}")


def _is_even(coordinate: Any, step: float) -> bool:
    return bool(np.all(np.abs(np.diff(coordinate.values.astype(float)) - step) < 0.1 * abs(step)))


def places_of(array: Any, axes: str) -> dict[str, Any]:
    coordinates = {axis: _coordinate(array, axes, axis) for axis in "ZYX"}
    return {axis: one.values.astype(float) for axis, one in coordinates.items() if _step(one) and one.size > 1}


def voxel_size_of(array: Any, axes: str, name: str) -> list[float | None]:
    coordinates = [_coordinate(array, axes, axis) for axis in "ZYX"]
    steps = [_step(coordinate) for coordinate in coordinates]
    # Numbers without a unit are µm by convention. But if all are whole, they only count the voxels.
    counted = all(step is None or step.is_integer() for step in steps)
    sizes: list[float | None] = []
    for coordinate, step in zip(coordinates, steps, strict=True):
        if step is None:
            sizes.append(None)
            continue
        if not _is_even(coordinate, step):
            raise UsageError(
                f"The coordinate '{coordinate.name}' of {name} is not evenly spaced. Give a stack without gaps, "
                "or drop that coordinate and give `voxel_size`."
            )
        usual = "pixel" if counted or coordinate.dtype.kind != "f" else "µm"
        unit = str(coordinate.attrs.get("units") or coordinate.attrs.get("unit") or usual)
        key = unit.lower().removesuffix("s") if len(unit) > 2 else unit.lower()
        if key not in _MICROMETRES:
            raise UsageError(f"The coordinate '{coordinate.name}' of {name} has the unit '{unit}'. Give it in µm.")
        factor = _MICROMETRES[key]
        sizes.append(None if factor is None else abs(step) * factor)
    return sizes


def facts_of(array: Any, axes: str, name: str) -> dict[str, Any]:
    """Gives those keys of `parfocal.info` that the labels state."""
    facts: dict[str, Any] = {"channels": _channels_of(array, axes)}
    # Arithmetic keeps the attributes, but a depth says nothing of values that are no longer counts.
    if "bit_depth" in array.attrs and array.dtype.kind in "ui":
        facts["bit_depth"] = int(array.attrs["bit_depth"])
    if "parfocal_record" in array.attrs:
        facts["record"] = json.loads(array.attrs["parfocal_record"])
        # The channels may have been sliced since.
        if "output_scale" in array.coords:
            facts["record"]["output_scale"] = array.coords["output_scale"].values.tolist()
    time = _coordinate(array, axes, "T")
    if (interval := _step(time)) and interval > 0 and _is_even(time, interval) and time.attrs.get("units") == "s":
        facts["frame_interval_s"] = interval
    if "skew_deg" in array.attrs:
        facts["skew"] = {"deg": float(array.attrs["skew_deg"]), "axis": str(array.attrs.get("skew_axis", "x")).lower()}
        if any((_step(_coordinate(array, axes, axis)) or 1) < 0 for axis in ("Z", facts["skew"]["axis"].upper())):
            raise UsageError(
                f"{name} is reversed along an axis of its skew, so its attribute skew_deg may no longer hold. "
                "Reverse it after the run, or remove the attribute and give `skew_deg`."
            )
    return facts


def _channels_of(array: Any, axes: str) -> list[dict[str, Any]]:
    along = [array.dims[axes.index("C")]] if "C" in axes else []
    channels: list[dict[str, Any]] = [{} for _ in range(array.sizes[along[0]] if along else 1)]
    for label, coordinate in array.coords.items():
        key = "name" if AXIS_NAMES.get(str(label).lower()) == "C" else label
        if list(coordinate.dims) not in ([], along):
            continue
        for channel, value in zip(channels, np.broadcast_to(coordinate.values, len(channels)).tolist(), strict=True):
            is_text = key in ("name", *_CHANNEL_TEXTS) and isinstance(value, str) and value
            is_number = key in (*_CHANNEL_NUMBERS, "transmitted") and isinstance(value, int | float)
            if is_text or (is_number and np.isfinite(value)):
                channel[key] = value
    return channels if any(channels) else []


def _lengths(dim: Any, first: int, count: int, size: float) -> tuple[Any, Any, dict[str, Any]]:
    """A single plane has no neighbour to tell its step, so it states that."""
    return dim, size * np.arange(first, first + count), {"units": "µm"} | ({"step": size} if count == 1 else {})


def _attributes(facts: Mapping[str, Any]) -> dict[str, Any]:
    """They are all plain numbers and text, so that xarray can save them in any of its formats."""
    skew = facts["skew"] or {}
    record = json.dumps(facts["record"]) if facts["record"] else None
    values = (facts["optics"]["bit_depth"] if "optics" in facts else None, skew.get("deg"), skew.get("axis"), record)
    return {key: value for key, value in zip(_OWN_ATTRIBUTES, values, strict=True) if value is not None}


def labelled(values: Any, facts: Mapping[str, Any]) -> Any:
    """Labels five axes with what `parfocal.info` says of them."""
    import xarray

    coords: dict[str, Any] = {
        dim: _lengths(dim, 0, facts["sizes"][dim.upper()], size)
        for dim, size in zip("zyx", facts["voxel_um"], strict=True)
        if size
    }
    if interval := facts["frame_interval_s"]:
        coords["t"] = ("t", float(interval) * np.arange(facts["sizes"]["T"]), {"units": "s"})
    channels = facts["channels"]
    if any(channel["name"] for channel in channels):
        coords["c"] = [channel["name"] or "" for channel in channels]
    for keys, unknown in ((_CHANNEL_TEXTS, ""), (_CHANNEL_NUMBERS, np.nan), (("transmitted",), False)):
        for key in keys:
            stated = [channel.get(key) for channel in channels]
            if any(value is not None for value in stated):
                coords[key] = ("c", [unknown if value is None else value for value in stated])
    return xarray.DataArray(values, coords, tuple("tczyx"), "image", _attributes(facts))


def labelled_like(
    array: Any, axes: str, voxel_size: Sequence[float | None], values: Any, part: Mapping[str, Any] | None
) -> Any:
    """Gives `values` the labels of that part of `array` from which they were made."""
    import xarray

    if part is None:
        attributes = {key: value for key, value in array.attrs.items() if key != "bit_depth"}
        return xarray.DataArray(values, array.coords, array.dims, array.name, attributes)
    dims = dict(zip(axes, array.dims, strict=True))
    boxes = [slice(first, first + count) for first, count in zip(part["origin"], part["shape"], strict=True)]
    picks = dict(zip("TCZYX", (part["times"], part["channels"], *boxes), strict=True))
    labels = array.coords.to_dataset().isel({dims[axis]: picks[axis] for axis in axes}, missing_dims="ignore")
    result = part["result"]
    for number, axis in enumerate("ZYX"):
        size, count = result["voxel_um"][number], result["sizes"][axis]
        moved = part["deskewed"] and (axis == "Z" or count != part["shape"][number])
        if axis in dims and (moved or not np.isclose(size or 0, voxel_size[number] or 0, 1e-6, 0)):
            labels = labels.drop_dims(dims[axis], errors="ignore")
            if size:
                first = 0 if moved else part["origin"][number]
                labels = labels.assign_coords({dims[axis]: _lengths(dims[axis], first, count, size)})
    labels = labels.drop_vars("output_scale", errors="ignore")
    if isinstance(scales := part["record"].get("output_scale"), list):
        labels = labels.assign_coords(output_scale=(dims["C"], scales))
    attributes = {key: value for key, value in array.attrs.items() if key not in _OWN_ATTRIBUTES}
    attributes |= _attributes({"skew": result["skew"], "record": part["record"]})
    return xarray.DataArray(values, labels.coords, array.dims, array.name, attributes)
