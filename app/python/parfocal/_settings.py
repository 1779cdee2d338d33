"""Turns keyword arguments into the flags of the command line, and the engine's warnings into Python's."""

import difflib
import functools
import inspect
import json
import warnings
from collections.abc import Iterable, Mapping

import numpy as np

from parfocal import _core
from parfocal.errors import ParfocalWarning, UsageError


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
