"""The filters of `parfocal filter`, on a graphics card or the CPU.

An image is an array whose axes are the last 1 to 5 of T, C, Z, Y, X, or a file, which gives all five. The result has
its shape and is float32, unless a function says otherwise. A complex image gives complex64 where the filter is linear.

An xarray DataArray or a Dask array gives one of its own kind, which is computed at once. Dimensions with the names t,
c, z, y and x count as those axes of a file, in whatever order they lie. Where that order makes a value for each axis
ambiguous, name the axes with `axes`.

Every function also takes `device`, `engine`, `memory`, `host_memory`, `progress` and `record` as `parfocal.deconvolve`
does, and for a file `series`, `file_axes`, `crop`, `channels` and `times`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parfocal._files import info
from parfocal._filtering import (
    Axes,
    Common,
    along,
    by_parts,
    from_end,
    keeping_kind,
    loaded,
    rank,
    require_clear_axes,
    run,
)
from parfocal._jobs import Image, input_of, is_file
from parfocal._settings import as_flag
from parfocal._stacks import Stack
from parfocal.errors import UsageError

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "blur",
    "convolve",
    "correlate",
    "ctf",
    "deskew",
    "dilate_labels",
    "double_flat_field",
    "flat_field",
    "shift",
]

Mode = Literal["reflect", "nearest", "wrap", "mirror", "constant"]
Method = Literal["auto", "direct", "fft"]
Widths = float | Sequence[float]


@keeping_kind
def convolve(
    image: Image,
    kernel: Image,
    *,
    mode: Mode = "reflect",
    axes: Axes = None,
    method: Method = "auto",
    **common: "Unpack[Common]",
) -> Any:
    """As `scipy.ndimage.convolve`, repeated over the axes that the kernel does not have.

    Args:
        image: An array or a file.
        kernel: Of 1 to 3 axes, and of any size. It may be complex.
        mode: What lies past the edges. "constant" is zero.
        axes: The image's axes along which the kernel's lie, as numbers or as "ZY". A 1D kernel is applied along each in
            turn. Without it, the last ones.
        method: "auto" sums directly or by FFT, whichever is faster.
    """
    return _apply_kernel(
        "convolve", loaded(image), _weights(image, kernel, axes), {"mode": mode, "method": method}, axes, common
    )


@keeping_kind
def correlate(
    image: Image,
    kernel: Image,
    *,
    mode: Mode = "reflect",
    axes: Axes = None,
    method: Method = "auto",
    **common: "Unpack[Common]",
) -> Any:
    """As `scipy.ndimage.correlate`, which conjugates a complex kernel. The arguments are those of `convolve`."""
    weights = _weights(image, kernel, axes)
    weights = weights.conj() if np.iscomplexobj(weights) else weights
    return _apply_kernel("correlate", loaded(image), weights, {"mode": mode, "method": method}, axes, common)


def _weights(image: Image, kernel: Image, axes: Axes) -> Any:
    given = input_of(kernel, "`kernel`", least_axes=1)
    if isinstance(given, Stack) and not given.named:
        require_clear_axes(image, len(given.axes), "`kernel`", axes)
    return loaded(given)


def _apply_kernel(
    name: str, image: Any, kernel: Any, options: dict[str, object], axes: Axes, common: Common
) -> NDArray[Any]:
    chosen = from_end(axes, image)
    if not is_file(kernel):
        if kernel.ndim > rank(image) or (chosen and kernel.ndim not in (1, len(chosen))):
            raise UsageError(
                f"The kernel has {kernel.ndim} axes. Give one of no more than the image's, and name each in `axes`."
            )
        if kernel.ndim == 1 and len(chosen) > 1 and kernel.dtype.kind == "c":
            for axis in chosen:
                image = _apply_kernel(name, image, kernel, options, axis, common)
            return np.asarray(image)

    def apply(values: Any, letters: str) -> NDArray[Any]:
        weights = kernel
        if letters and not is_file(kernel) and kernel.ndim > 1:
            # Placed here, since the engine would take a single row for a line.
            places = ["ZYX".index(letter) for letter in letters]
            weights = np.moveaxis(kernel[(np.newaxis,) * (3 - kernel.ndim)], range(3 - kernel.ndim, 3), places)
            letters = ""
        chosen_options = options | {"axes": letters or None}
        return by_parts(
            lambda taps: by_parts(
                lambda part: run(name, part, chosen_options, common, images={"kernel": taps}), values
            ),
            weights,
        )

    return along(image, chosen, apply)


@keeping_kind
def blur(
    image: Image,
    sigma: Widths | None = None,
    *,
    box: int | Sequence[int] | None = None,
    mode: Mode = "reflect",
    axes: Axes = None,
    alpha: bool = False,
    **common: "Unpack[Common]",
) -> Any:
    """As `scipy.ndimage.gaussian_filter`, or with `box` as `uniform_filter`.

    Args:
        image: An array or a file.
        sigma: In voxels: one for all of `axes`, or one for each.
        box: Likewise, the width of a box.
        mode: What lies past the edges. "constant" is zero.
        axes: Up to three, as numbers or as "YX". Without it, the last ones: as many as there are widths, or else
            Z, Y and X.
        alpha: The array is a picture, Y, X and then its colours, with the opacity last. Transparent pixels lend no
            colour. A PNG file says so itself.
    """
    values = loaded(image)
    if alpha and not is_file(values):
        if values.ndim != 3 or axes is not None or values.dtype.kind == "c":
            raise UsageError("With `alpha`, give a real array of Y, X and the colours, and no `axes`.")
        planes = np.moveaxis(values, -1, 0)[:, np.newaxis]
        result = run("blur", planes, {"sigma": sigma, "box": box, "mode": mode}, common, alpha=True)
        return np.ascontiguousarray(np.moveaxis(result[:, 0], 0, -1))

    options: dict[str, Any] = {"sigma": sigma, "box": box, "mode": mode}
    key, idle = ("sigma", 0) if box is None else ("box", 1)
    widths = np.atleast_1d(options[key])
    if axes is None and widths.size > 1:
        require_clear_axes(image, widths.size, f"`{key}`")
        # One for every axis of the array, as SciPy takes them, may be more than three if the others do nothing.
        used = [axis for axis in range(-widths.size, 0) if widths[axis] != idle] or [-1]
        if len(used) > 3 or used[0] < -rank(values):
            raise UsageError(f"`{key}` has {widths.size} values for {rank(values)} axes. At most three can blur.")
        axes, options[key] = used, widths[used]
    elif axes is None and not is_file(values):
        axes = "".join(axis for axis in "ZYX" if axis in Stack.of(image, "`image`", least_axes=1).axes)
    return along(
        values,
        from_end(axes, values),
        lambda turned, letters: by_parts(
            lambda part: run("blur", part, options | {"axes": letters or None}, common), turned
        ),
    )


@keeping_kind
def shift(
    image: Image,
    by: ArrayLike,
    *,
    per: Literal["auto", "time", "channel", "plane"] = "auto",
    **common: "Unpack[Common]",
) -> Any:
    """`out[i] = image[i + by]`, interpolated linearly, with zeros past the edges.

    Args:
        image: An array or a file.
        by: Z, Y, X or Y, X in voxels. Or a list of those, with one for each time point, channel or plane.
        per: Which of the three, if the length of the list does not tell.
    """
    listed: Any = [by] if isinstance(by, str) or np.isscalar(by) else by
    shifts = [listed] if all(np.isscalar(value) for value in listed) else listed
    text = by if isinstance(by, str) else ";".join(as_flag([0, *one] if len(one) == 1 else list(one)) for one in shifts)
    require_clear_axes(image, 1 + text.partition(";")[0].count(","), "`by`")
    return by_parts(lambda part: run("shift", part, {"by": text, "per": per}, common), loaded(image))


def flat_field(
    image: Image, flat: Image, dark: Image | None = None, *, keep_counts: bool = False, **common: "Unpack[Common]"
) -> Any:
    """`(image - dark) / (flat - dark)`. Where that divisor is not positive the result is zero, with a warning.

    Args:
        image: An array or a file.
        flat: Of the image's Y and X. Other axes are one or the image's; a stack of another depth is averaged.
        dark: Likewise, or one number.
        keep_counts: Multiplies by the divisor's mean.
    """
    references: dict[str, Any] = {"flat": flat, "dark": dark}
    if dark is not None and not is_file(dark) and np.ndim(dark) == 0:
        size = info(flat)["sizes"] if is_file(flat) else None
        plane = (size["Y"], size["X"]) if size else Stack.of(flat, "`flat`", least_axes=1).values.shape[-2:]
        references["dark"] = replace(Stack.of(np.broadcast_to(dark, plane), "`dark`"), named=True)
    return run("flat-field", image, {"keep_counts": keep_counts}, common, images=references)


def double_flat_field(image: Image, sigma: float = 0, *, keep_counts: bool = False, **common: "Unpack[Common]") -> Any:
    """Divides each channel by the mean of its planes, over Z and T, which removes what stays in place.

    Args:
        image: An array or a file.
        sigma: Above zero, the mean is first divided by its own Gaussian blur, so that only fine patterns go.
        keep_counts: Multiplies by the divisor's mean.
    """
    return run("double-flat-field", image, {"sigma": sigma, "keep_counts": keep_counts}, common)


def ctf(
    image: Image,
    *,
    energy_kev: float,
    distance_m: float,
    delta_beta: float,
    pixel_um: Widths | None = None,
    regularization: tuple[float, float] | None = None,
    **common: "Unpack[Common]",
) -> Any:
    """The phase, in radians, of a weak object, from each plane of flat-fielded X-ray intensity.

    Args:
        image: An array or a file, in which the empty beam is 1.
        energy_kev: Of the X-rays.
        distance_m: From the specimen to the detector.
        delta_beta: The material's refraction over its absorption. 0 stands for no absorption.
        pixel_um: One size, or Y and X. A file may give it.
        regularization: Below and above the first maximum of the transfer function; (1e-5, 0.2) without it.
    """
    options = {
        "energy_kev": energy_kev,
        "distance_m": distance_m,
        "delta_beta": delta_beta,
        "pixel_um": pixel_um,
        "regularization": regularization,
    }
    return run("ctf", image, options, common)


def deskew(
    image: Image,
    skew_deg: float | None = None,
    skew_axis: Literal["x", "y"] | None = None,
    *,
    voxel_size: Sequence[float | None] | None = None,
    geometry: Literal["deskewed", "coverslip", "skewed"] = "deskewed",
    **common: "Unpack[Common]",
) -> Any:
    """Makes a stack upright that was scanned at an angle. The result is larger, and its planes are step * sin apart.

    Args:
        image: An array or a file. What a file states of the next three need not be given.
        skew_deg: Each plane lies step * cos(angle) further along the axis, and step * sin(angle) deeper.
        skew_axis: The axis along which the planes move.
        voxel_size: The step of the scan and the pixel's Y and X, in µm.
        geometry: "coverslip" also turns the result, so that its planes are parallel to the coverslip.
    """
    options = {"skew_deg": skew_deg, "skew_axis": skew_axis, "geometry": geometry}
    return run("deskew", image, options, common, voxel_size=voxel_size)


@keeping_kind
def dilate_labels(image: Image, radius: Widths, **common: "Unpack[Common]") -> Any:
    """As `skimage.segmentation.expand_labels`: each zero takes the nearest label within `radius`. Keeps the type.

    Args:
        image: An array or a file.
        radius: In voxels: one for all axes, or Y, X, or Z, Y, X.
    """
    if np.size(radius) > 1:
        require_clear_axes(image, np.size(radius), "`radius`")
    labels = loaded(image)
    grown = run("dilate-labels", labels, {"radius": radius}, common)
    return grown if is_file(labels) else grown.astype(labels.dtype.newbyteorder("="), copy=False)
