"""Brings every kind of array to the engine's five axes, and a result back to the kind that was given."""

import functools
import json
import sys
from collections.abc import Callable, Mapping, Sequence, Sized
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parfocal import _coordinates, _core
from parfocal._settings import flags
from parfocal.errors import UsageError

VoxelSize = Sequence[float | None]


@dataclass(frozen=True, eq=False)
class Psf:
    """A PSF that was distilled or fitted. It is taken wherever an array is, and brings its voxel size along."""

    values: NDArray[np.float32] = field(repr=False)
    """Z, Y, X, or C, Z, Y, X if it has several channels."""
    voxel_size: VoxelSize
    report: dict[str, Any] = field(repr=False)
    """What the same command of `parfocal psf` prints with `--json`."""
    _facts: dict[str, Any] = field(repr=False)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)


def is_instance(value: object, module: str, name: str) -> bool:
    """Does not import the module, since nobody can have one of its arrays before it is imported."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


@dataclass(frozen=True, eq=False)
class Stack:
    """An array of NumPy or Dask, with all that is known of it."""

    name: str
    values: Any
    """T, C, Z, Y, X."""
    axes: str
    """Those that the caller's array has, in its order."""
    voxel_size: VoxelSize = (None, None, None)
    facts: Mapping[str, Any] = field(default_factory=dict)
    """Some of the keys of `parfocal.info`."""
    named: bool = False
    """Whether its axes are known by their names, and not only by their order."""
    places: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """The coordinates along Z, Y and X, where it has any."""
    relabel: Callable[[Any, Mapping[str, Any] | None], Any] | None = None
    """Puts a result into what the array came in, such as a DataArray. It takes the arguments of like()."""

    @staticmethod
    def of(image: Any, name: str, least_axes: int = 2) -> "Stack":
        if isinstance(image, Stack):
            return image
        if isinstance(image, Psf):
            return replace(Stack.of(image.values, name), voxel_size=image.voxel_size, facts=image._facts, named=True)
        if is_instance(image, "xarray", "Dataset"):
            raise UsageError(f"{name} is a Dataset. Give one of its arrays: {', '.join(map(str, image))}.")
        labelled = is_instance(image, "xarray", "DataArray")
        values = image.data if labelled else image
        values = values if is_instance(values, "dask.array", "Array") else np.asarray(values)
        if not least_axes <= values.ndim <= 5 or not values.size > 0:
            raise UsageError(
                f"{name} has the shape {values.shape}. Give {least_axes} to 5 axes, in the order T, C, Z, Y, X."
            )
        if not labelled:
            return Stack.along("TCZYX"[-values.ndim :], values, name)
        axes = _coordinates.axes_of(image, name)
        size = _coordinates.voxel_size_of(image, axes, name)
        return replace(
            Stack.along(axes, values, name),
            voxel_size=size,
            named=True,
            places=_coordinates.places_of(image, axes),
            facts=_coordinates.facts_of(image, axes, name),
            relabel=functools.partial(_coordinates.labelled_like, image, axes, size),
        )

    @staticmethod
    def along(axes: str, values: Any, name: str) -> "Stack":
        order = "".join(axis for axis in "TCZYX" if axis not in axes) + axes
        return Stack(name, values[(np.newaxis,) * (5 - len(axes))].transpose(*map(order.index, "TCZYX")), axes)

    @property
    def is_lazy(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    def sized(self, given: VoxelSize | None) -> "Stack":
        """Each length that is given takes the place of the array's own."""
        if given is None:
            return self
        if not isinstance(given, Sized) or isinstance(given, str) or len(given) != 3:
            raise UsageError(f"The voxel size of {self.name} cannot be {given!r}. Give Z, Y and X in µm.")
        return replace(self, voxel_size=[new or own for new, own in zip(given, self.voxel_size, strict=True)])

    def source(self, reader: Any = None) -> _core.Source:
        """A lazy stack is read through `reader`, which is a `_lazy.BoxReader`."""
        dtype = readable_type(self.values.dtype, self.name)
        sizes = dict(zip("TCZYX", self.values.shape, strict=True))
        facts = json.dumps({**self.facts, "file": self.name, "sizes": sizes, "dtype": dtype.name})
        size = flags({"voxel_size": self.voxel_size})
        if self.is_lazy:
            from parfocal._lazy import BoxReader

            return _core.lazy_source(reader or BoxReader(self), self.values.chunksize[2:], facts, size)
        values = self.values
        if values.dtype != dtype or any(stride % values.itemsize for stride in values.strides):
            values = values.astype(dtype, order="C")
        return _core.array_source(values, facts, size)

    def like(self, result: Any, part: Mapping[str, Any] | None = None) -> Any:
        """Gives a result of five axes the kind and the axes of the caller's array.

        `part` describes the job that has made the result. Without it, the result lies on the array's own grid.
        """
        if self.is_lazy and isinstance(result, np.ndarray):
            result = sys.modules["dask.array"].from_array(result, (1, 1, -1, -1, -1), name=False)
        kept = [axis for axis in "TCZYX" if axis in self.axes]
        values = result[tuple(slice(None) if axis in kept else 0 for axis in "TCZYX")]
        values = values.transpose(*map(kept.index, self.axes))
        return values if self.relabel is None else self.relabel(values, part)


def readable_type(dtype: np.dtype[Any], name: str) -> np.dtype[Any]:
    """The type itself if the engine has it, and otherwise one that holds its values."""
    if dtype.kind not in "buif":
        raise UsageError(f"{name} holds {dtype.name} values. Give real numbers.")
    if dtype.kind == "b" or (dtype.kind == "f" and dtype.itemsize not in (4, 8)):
        return np.dtype(np.float32)
    return dtype.newbyteorder("=")
