"""Brings any array to the engine's filters, which work along the last three of five axes."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ParamSpec, TypedDict

import numpy as np
from numpy.typing import NDArray

from parfocal import _core, _jobs
from parfocal._jobs import is_file
from parfocal._matching import require_order
from parfocal._settings import as_flag, flags
from parfocal._stacks import Stack
from parfocal.errors import UsageError

Arguments = ParamSpec("Arguments")
Axes = int | str | Sequence[int] | None


class Common(TypedDict, total=False):
    """What every filter takes. The last five are for a file."""

    device: str | None
    engine: str | None
    memory: str | int | None
    host_memory: str | int | None
    progress: Callable[[float, str], object] | None
    record: dict[str, Any] | None
    series: int | None
    file_axes: str | None
    crop: str | Sequence[slice] | None
    channels: str | Sequence[int] | None
    times: str | Sequence[int] | None


_FOR_FILES = ("series", "file_axes", "crop", "channels", "times")


def loaded(image: _jobs.Image | Stack) -> Any:
    """A file's name as it is, and anything else as a NumPy array whose axes are the last of T, C, Z, Y, X."""
    if is_file(image):
        return image
    stack = Stack.of(image, "An array", least_axes=1)
    return np.asarray(stack.values)[(0,) * min(map("TCZYX".index, stack.axes))]


def keeping_kind(function: Callable[Arguments, Any]) -> Callable[Arguments, Any]:
    """For a filter that works on what loaded() gives. Its result gets the kind and the labels of its first argument.

    The filter gets that argument as a Stack, so that an array on the disk is read only once.
    """

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Any:
        image = arguments[0] if arguments else keywords.get("image")
        if image is None or is_file(image):
            return function(*arguments, **keywords)
        stack = Stack.of(image, "`image`", least_axes=1)
        letters = keywords.get("axes")
        if not "TCZYX".endswith(stack.axes) and not isinstance(letters, str | None):
            raise UsageError("The dimensions of `image` go by their names, so give `axes` as letters, as in 'YX'.")
        if stack.named and isinstance(letters, str) and set(letters.upper()) & set("TCZYX") - set(stack.axes):
            raise UsageError(f"`axes` cannot be {letters!r}. Those of `image` are {', '.join(stack.axes)}.")
        others = {key: value for key, value in keywords.items() if arguments or key != "image"}
        filter_stack: Callable[..., Any] = function
        result = filter_stack(stack, *arguments[1:], **others)
        return stack.like(result[(np.newaxis,) * (5 - result.ndim)])

    return call


def require_clear_axes(image: _jobs.Image, count: int, what: str, axes: Axes = None) -> None:
    """`what` has `count` axes, or a value for as many. Without `axes`, the image's order must tell which they are."""
    if axes is None and not is_file(image):
        require_order(Stack.of(image, "`image`", least_axes=1), count, what)


def rank(image: Any) -> int:
    return 5 if is_file(image) else int(image.ndim)


def from_end(axes: Axes, image: Any) -> list[int]:
    """As negative numbers. Empty for None."""
    count = rank(image)
    if isinstance(axes, str):
        numbers = ["TCZYX".find(letter) - 5 for letter in axes.upper().replace(",", "")]
    else:
        numbers = [] if axes is None else [int(axis) for axis in np.atleast_1d(axes)]
    found = [axis - count if axis >= 0 else axis for axis in numbers]
    distinct = len({axis for axis in found if -count <= axis < 0}) == len(found)
    if axes is not None and not (distinct and 1 <= len(found) <= 3):
        raise UsageError(f"`axes` cannot be {axes!r}. Give one to three of the image's {count} axes, each once.")
    return found


def by_parts(call: Callable[[Any], NDArray[Any]], values: Any) -> NDArray[Any]:
    """A linear function of a real array, for one that may be complex."""
    if is_file(values) or values.dtype.kind != "c":
        return call(values)
    result = call(values.real).astype(np.complex64)
    imaginary = call(values.imag)
    # Not times 1j, which would make a NaN of both parts.
    result.real -= imaginary.imag
    result.imag += imaginary.real
    return result


def run(
    name: str,
    image: Any,
    options: Mapping[str, object],
    common: Common,
    *,
    images: Mapping[str, Any] | None = None,
    alpha: bool = False,
    voxel_size: Sequence[float | None] | None = None,
) -> Any:
    """The result is of the kind of `image`."""
    for key in common.keys() - Common.__annotations__.keys():
        raise UsageError(
            f"{name} has no argument '{key}'. Beside its own it takes {', '.join(Common.__annotations__)}."
        )
    for key in _FOR_FILES:
        if common.get(key) is not None and not is_file(image):
            raise UsageError(f"`{key}` is for files. Index or transpose `image` itself.")
    given = {key.replace("file_", ""): value for key, value in common.items() if key not in ("progress", "record")}
    settings = flags(given | {"voxel_size": voxel_size})
    first = _input(name, "image", image)
    if alpha and isinstance(first, Stack):
        first = replace(first, facts={**first.facts, "alpha": True})
    others = {
        key: _jobs.beside(first, _input(name, key, value), f"`{key}`", same_grid=key != "kernel")
        for key, value in (images or {}).items()
        if value is not None
    }
    job = _core.Job(_jobs.source(first, settings), [], None, settings, None)
    job.set_filter(
        name,
        {key.replace("_", "-"): as_flag(value) for key, value in options.items() if value is not None},
        {key: _jobs.source(other) for key, other in others.items()},
    )
    return _jobs.run(job, first, common.get("progress"), common.get("record"))


def _input(name: str, role: str, values: Any) -> _jobs.Input:
    given = _jobs.input_of(values, f"`{role}`", least_axes=1)
    if isinstance(given, Stack) and given.values.dtype.kind == "c":
        raise UsageError(f"{name} is not linear, so `{role}` cannot be complex. Give its magnitude, or each part.")
    return given


def along(image: Any, axes: list[int], call: Callable[[Any, str], NDArray[Any]]) -> NDArray[Any]:
    """Calls `call(image, letters)` with `axes` among the last three, and turns the result back."""
    if min(axes, default=-1) >= -3:
        return call(image, "".join("ZYX"[axis] for axis in axes))
    if is_file(image):
        raise UsageError("A file is filtered along Z, Y and X. For T or C, read it into an array or give `file_axes`.")
    others = [axis for axis in (-1, -2, -3) if axis not in axes][: 3 - len(axes)]
    # X stays last if it can, since it is read fastest there.
    last = sorted(axes + others)
    result = call(np.moveaxis(image, last, (-3, -2, -1)), "".join("ZYX"[last.index(axis)] for axis in axes))
    return np.moveaxis(result, (-3, -2, -1), last)
