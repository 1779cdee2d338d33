"""Turns Python's arguments into the engine's."""

import atexit
import difflib
import functools
import inspect
import json
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parfocal import _core
from parfocal.errors import ParfocalWarning, UsageError

if TYPE_CHECKING:
    from typing_extensions import TypeIs

FilePath = str | os.PathLike[str]
Image = ArrayLike | FilePath
Psfs = Image | Sequence[Image] | None

# The command line lies beside this file. It tests each driver first, so that one which crashes does not end Python.
PROGRAM = Path(__file__).with_name("parfocal.exe" if sys.platform == "win32" else "parfocal")

# Each keeps a driver's context and its compiled kernels, which take long to make. A forked child cannot use them.
_idle_machines: dict[int, list[_core.Machine]] = {}


@contextmanager
def machine() -> Iterator[_core.Machine]:
    """One that no other thread is using."""
    if not _idle_machines:
        atexit.register(lambda: _idle_machines.pop(os.getpid(), None))
    idle = _idle_machines.setdefault(os.getpid(), [])
    try:
        taken = idle.pop()
    except IndexError:
        taken = _core.Machine(PROGRAM)
    try:
        yield taken
    finally:
        idle.append(taken)


def is_file(image: object) -> "TypeIs[FilePath]":
    return isinstance(image, str | os.PathLike)


def as_tczyx(values: ArrayLike, name: str, least_axes: int = 2) -> NDArray[Any]:
    """A view where the engine can read the samples as they are, and otherwise a copy."""
    array = np.asarray(values)
    if array.dtype.kind not in "buif":
        raise UsageError(f"{name} holds {array.dtype.name} values. Give real numbers.")
    if not least_axes <= array.ndim <= 5 or array.size == 0:
        raise UsageError(
            f"{name} has the shape {array.shape}. Give {least_axes} to 5 axes, in the order T, C, Z, Y, X."
        )
    usable = array.dtype.newbyteorder("=")
    if usable.kind == "b" or (usable.kind == "f" and usable.itemsize not in (4, 8)):
        usable = np.dtype(np.float32)
    if array.dtype != usable or any(stride % array.itemsize for stride in array.strides):
        array = array.astype(usable, order="C")
    return array[(np.newaxis,) * (5 - array.ndim)]


def source(image: Image, name: str, settings: dict[str, str] | None = None) -> _core.Source:
    """`settings` may choose a file's series and correct its axes, or give an array's voxel size."""
    if is_file(image):
        return _core.file_source(image, settings or {})
    if any((settings or {}).get(key, "auto") != "auto" for key in ("series", "axes")):
        raise UsageError(f"`series` and `axes` are for files. Index or transpose {name} itself, into T, C, Z, Y, X.")
    return _core.array_source(as_tczyx(image, name), name, settings or {})


def listed(psf: Psfs) -> list[Any]:
    """A list of arrays or files is one for each channel."""
    if isinstance(psf, list | tuple) and all(is_file(one) or hasattr(one, "__array__") for one in psf):
        return list(psf)
    return [] if psf is None else [psf]


def as_flag(value: object) -> str:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return ",".join("" if part is None else as_flag(part) for part in value)
    if isinstance(value, slice) and value.step in (None, 1):
        return f"{value.start or 0}:{'' if value.stop is None else value.stop}"
    return value.__name__ if isinstance(value, type) else str(value)


@functools.cache
def _setting_names() -> list[str]:
    return list(json.loads(_core.declarations())["settings"])


def flags(settings: Mapping[str, object]) -> dict[str, str]:
    """As the command line would give them. None stands for the default."""
    known = _setting_names()
    for name in settings:
        if name not in known:
            nearest = difflib.get_close_matches(name, known, 1, 0)[0]
            raise UsageError(f"There is no setting '{name}'. The nearest is '{nearest}'.")
    given = {name.replace("_", "-"): as_flag(value) for name, value in settings.items() if value is not None}
    if (steps := settings.get("before")) is not None:
        given["before"] = _core.absolute_steps(" | ".join(steps) if isinstance(steps, list | tuple) else str(steps))
    return given


def warn(found: Iterable[Mapping[str, str]]) -> None:
    """At the line that called the package."""
    for warning in found:
        level, frame = 1, inspect.currentframe()
        while frame is not None and str(frame.f_globals.get("__package__")).partition(".")[0] == "parfocal":
            level, frame = level + 1, frame.f_back
        warnings.warn(warning["message"], ParfocalWarning, stacklevel=level)


def job(
    image: Image,
    psf: Psfs,
    mask: Image | None,
    settings: dict[str, str],
    scratch: FilePath | None,
    psf_voxel_size: Sequence[float | None] | None = None,
) -> _core.Job:
    if settings.get("dtype", "float32") != "float32" or settings.get("check", "false").lower() != "false":
        raise UsageError("From Python, results are float32 and come without the check. Use the command line for those.")
    psfs = [source(one, "`psf`", flags({"voxel_size": psf_voxel_size})) for one in listed(psf)]
    return _core.Job(
        source(image, "`image`", settings), psfs, None if mask is None else source(mask, "`mask`"), settings, scratch
    )


def run(job: _core.Job, progress: Callable[[float, str], object] | None, record: dict[str, Any] | None) -> NDArray[Any]:
    """Deconvolves or filters into a new array with the axes T, C, Z, Y, X."""
    with machine() as taken:
        plan = taken.plan(job, progress)
        facts = json.loads(plan.describe())
        result = np.empty([facts["result"]["sizes"][axis] for axis in "TCZYX"], facts["result"]["dtype"])
        done = json.loads(taken.run(plan, result, progress))
    warn(done["warnings"])
    if record is not None:
        record.update(done, **({"keeps_units": facts["keeps_units"]} if "filter" in done else {}))
    return result
