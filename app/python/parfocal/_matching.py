"""Matches a PSF, a mask or a value for each axis to an image whose axes have names, or says why that is ambiguous."""

from dataclasses import replace

import numpy as np

from parfocal._stacks import Stack
from parfocal.errors import UsageError


def require_order(image: Stack, count: int, what: str, remedy: str = "") -> None:
    """`what` stands for `count` axes. Those could be the array's own last ones, or the last of T, C, Z, Y, X."""
    if not image.axes.endswith("TCZYX"[-count:]) and not "TCZYX".endswith(image.axes):
        raise UsageError(
            f"The axes of {image.name} are {', '.join(image.axes)}, so it is not clear which of them {what} is for. "
            f"Transpose it so that it ends in {', '.join('TCZYX'[-count:])}{remedy}, or give its plain values."
        )


def matched(other: Stack | None, image: Stack, name: str, same_grid: bool) -> Stack | None:
    """Turns `other` the way that the image lies. None stands for a file, which cannot be turned."""
    if other is not None and not other.named:
        spatial = "".join(axis for axis in image.axes if axis in "ZYX")
        compared = image if len(other.axes) > 3 else replace(image, axes=spatial)
        require_order(compared, len(other.axes), name, f", give {name} as a DataArray")
    for axis, own in image.places.items():
        places = None if other is None else other.places.get(axis)
        if other is None or places is None:
            # An array of the image's shape lies as the image does. Anything else may have been left as it was.
            if own[-1] < own[0] and (other is None or not same_grid):
                raise UsageError(
                    f"The coordinates of {image.name} fall along {axis}, and {name} has none that tell which way it "
                    f"lies. Sort the image with sortby, or give {name} as a DataArray with coordinates."
                )
            continue
        if (own[-1] < own[0]) != (places[-1] < places[0]):
            other, places = replace(other, values=np.flip(other.values, "TCZYX".index(axis))), places[::-1]
        if same_grid and (places.shape != own.shape or not np.allclose(places, own, 0, 0.1 * abs(own[1] - own[0]))):
            raise UsageError(f"{name} has other coordinates along {axis} than {image.name}. Slice both alike.")
    return other and _with_channels_of(other, image)


def _with_channels_of(other: Stack, image: Stack) -> Stack:
    """Picks the channels by their names, if `other` has all those of the image."""
    theirs, wanted = ([one.get("name") for one in stack.facts.get("channels", [])] for stack in (other, image))
    if not wanted or not all(name and theirs.count(name) == 1 for name in wanted):
        return other
    picks = [theirs.index(name) for name in wanted]
    channels = [other.facts["channels"][c] for c in picks]
    return replace(other, values=other.values[:, picks], facts={**other.facts, "channels": channels})
