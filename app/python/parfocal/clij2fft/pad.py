"""Padding to sizes whose only prime factors are 2, 3, 5 and 7."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from parfocal.errors import UsageError

Padding = tuple[tuple[int, int], ...]


def handle_prime(p: int, x: int, a: NDArray[np.float64]) -> None:
    """A step of a sieve over x, x + 1, ...: adds log(p) to `a` for each time that p divides the number."""
    power = p
    while power <= x + len(a):
        a[-x % power :: power] += math.log(p)
        power *= p


def next_smooth(x: int) -> int:
    """The least 7-smooth number from `x` on, and 0 for 0."""
    if x < 0:
        raise UsageError(f"A size cannot be {x}.")
    wanted = math.ceil(x)
    products = {1}
    for prime in (2, 3, 5, 7):
        powers = [prime**k for k in range(wanted.bit_length() + 1)]
        products = {product * power for product in products for power in powers if product * power < 2 * wanted}
    return min(product for product in products if product >= wanted) if wanted else 0


def get_next_smooth(size: Sequence[int]) -> tuple[int, ...]:
    return tuple(next_smooth(length) for length in size)


def get_pad_size(img: NDArray[Any], psf: NDArray[Any]) -> tuple[int, ...]:
    """The image's shape with half of the PSF on each side."""
    return tuple(length + reach // 2 * 2 for length, reach in zip(img.shape, psf.shape, strict=True))


def _margins(outer: Sequence[int], inner: Sequence[int]) -> Padding:
    return tuple(((big - small + 1) // 2, (big - small) // 2) for big, small in zip(outer, inner, strict=True))


def pad(
    img: NDArray[Any], paddedsize: Sequence[int], mode: Any, constant_values: float = 0
) -> tuple[NDArray[Any], Padding]:
    """The padded image, and what was added before and after each axis. `mode` is one of `numpy.pad`."""
    padding = _margins(paddedsize, img.shape)
    padded = (
        np.pad(img, padding, mode, constant_values=constant_values)
        if mode == "constant"
        else np.pad(img, padding, mode)
    )
    return padded, padding


def unpad(padded: NDArray[Any], imgsize: Sequence[int]) -> NDArray[Any]:
    """A view of what `pad` was given."""
    return padded[
        tuple(
            slice(before, size - after)
            for size, (before, after) in zip(padded.shape, _margins(padded.shape, imgsize), strict=True)
        )
    ]
