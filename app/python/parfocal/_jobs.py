"""Hands images and settings to the engine, and runs it."""

import atexit
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parfocal import _core
from parfocal._matching import matched
from parfocal._settings import warn
from parfocal._stacks import Stack, VoxelSize
from parfocal.errors import UsageError

if TYPE_CHECKING:
    from typing_extensions import TypeIs

FilePath = str | os.PathLike[str]
Image = ArrayLike | FilePath
Psfs = Image | Sequence[Image] | None
Progress = Callable[[float, str], object] | None
Input = Stack | FilePath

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


def input_of(image: Image | Stack, name: str, least_axes: int = 2) -> Input:
    return image if is_file(image) else Stack.of(image, name, least_axes)


def psf_inputs(psf: Psfs | Stack, voxel_size: VoxelSize | None = None) -> list[Input]:
    """A list of arrays or files has one for each channel."""
    each = isinstance(psf, list | tuple) and all(is_file(one) or hasattr(one, "__array__") for one in psf)
    listed: Any = [] if psf is None else psf if each else [psf]
    return [one if is_file(one) else Stack.of(one, "`psf`").sized(voxel_size) for one in listed]


def beside(image: Input, other: Input, name: str, same_grid: bool = False) -> Input:
    """Readies a PSF or a kernel for use with the image. With `same_grid`, it is a mask or a flat."""
    if not isinstance(image, Stack) or not image.named:
        return other
    return matched(other if isinstance(other, Stack) else None, image, name, same_grid) or other


def lasting(given: Input | None) -> Any:
    """Readies an input for a task, which may run later and elsewhere: a name is absolute, and an array is copied."""
    if isinstance(given, Stack):
        return replace(given, values=np.array(given.values), relabel=None)
    return None if given is None else Path(given).absolute()


def source(image: Input, settings: dict[str, str] | None = None, reader: Any = None) -> _core.Source:
    """`settings` may choose a file's series and correct its axes."""
    if not isinstance(image, Stack):
        return _core.file_source(image, settings or {})
    if any((settings or {}).get(key, "auto") != "auto" for key in ("series", "axes")):
        raise UsageError(
            f"`series` and `axes` are for files. Index or transpose {image.name} itself, into T, C, Z, Y, X."
        )
    return image.source(reader)


@dataclass(frozen=True, eq=False)
class Request:
    """All that a deconvolution needs. Unlike the engine's job, it can be sent to another process."""

    image: Input
    psfs: list[Input] = field(default_factory=list)
    mask: Input | None = None
    settings: dict[str, str] = field(default_factory=dict)
    scratch: FilePath | None = None
    preset: FilePath | None = None
    microscope: FilePath | None = None

    def job(self, reader: Any = None) -> _core.Job:
        return _core.Job(
            source(self.image, self.settings, reader),
            [source(psf) for psf in self.psfs],
            None if self.mask is None else source(self.mask),
            self.settings,
            self.scratch,
            self.preset,
            self.microscope,
        )


def empty(facts: dict[str, Any]) -> NDArray[Any]:
    """Makes room for an image of which `parfocal.info` would give these facts."""
    return np.empty([facts["sizes"][axis] for axis in "TCZYX"], facts["dtype"])


def run(
    job: _core.Job,
    image: Input,
    progress: Progress,
    record: dict[str, Any] | None,
    maps: dict[str, Any] | None = None,
) -> Any:
    """Deconvolves or filters into a new array, which is of the kind of `image`. A file gives T, C, Z, Y, X."""
    with machine() as taken:
        plan = taken.plan(job, progress)
        planned = json.loads(plan.describe())
        result = empty(planned["result"])
        checks = {} if maps is None else {name: np.full_like(result, np.nan) for name in ("noise", "residual")}
        done = json.loads(taken.run(plan, result, list(checks.values()), progress))
    warn(done["warnings"])
    if "filter" not in done and done["settings"]["dtype"] == "uint16":
        result = _in_16_bits(result, done["output_scale"])
    if record is not None:
        record.update(done)
    part = json.loads(job.describe()) | planned | {"record": done}
    # Of the filters, only one makes a skewed stack upright.
    part["deskewed"] &= part["result"]["skew"] is None
    if maps is not None:
        maps.update({name: _like(image, values, part) for name, values in checks.items()})
    return _like(image, result, part)


def _like(image: Input, result: NDArray[Any], part: dict[str, Any]) -> Any:
    return image.like(result, part) if isinstance(image, Stack) else result


def _in_16_bits(result: NDArray[np.float32], scale: float | list[float]) -> NDArray[np.uint16]:
    """`scale` is one for all channels, or one for each. The result is used up."""
    np.multiply(result, np.reshape(scale, (-1, 1, 1, 1)), out=result, casting="same_kind")
    # A half is rounded up, as it is in a file.
    result += 0.5
    return result.clip(0, 65535, out=result).astype(np.uint16)
