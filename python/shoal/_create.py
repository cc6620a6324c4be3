"""Making arrays and images on a device."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._convert import exact, plain
from ._native import Array, Device, Image

Shape = int | tuple[int, ...]
ImageKind = Literal["1d", "1d_array", "2d", "2d_array", "3d", "cube", "cube_array"]

_AXES = {"1d": 1, "1d_array": 2, "2d": 2}
_CHANNELS: dict[tuple[int, ...], str] = {(): "r", (1,): "r", (2,): "rg", (4,): "rgba"}
_STORAGE = {
    "uint8": "8unorm",
    "int8": "8snorm",
    "uint16": "16unorm",
    "int16": "16snorm",
    "float16": "16float",
    "uint32": "32uint",
    "int32": "32sint",
    "float32": "32float",
}


def array(
    data: ArrayLike,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
    label: str | None = None,
) -> Array:
    """Copies data to a device, converted as `numpy.asarray` would. `label` names it in errors."""
    return _native.upload(data if dtype is None else np.asanyarray(data, dtype), device, label)


def _allocate(
    shape: Shape, dtype: DTypeLike, device: Device | None, label: str | None, zeroed: bool
) -> Array:
    element = np.dtype(dtype)
    if element.shape:
        shape = (*np.atleast_1d(shape), *element.shape)
    return _native.allocate(shape, element.base, device, label, zeroed)


def zeros(
    shape: Shape,
    dtype: DTypeLike = np.float32,
    *,
    device: Device | None = None,
    label: str | None = None,
) -> Array:
    """A zeroed array on a device."""
    return _allocate(shape, dtype, device, label, True)


def empty(
    shape: Shape,
    dtype: DTypeLike = np.float32,
    *,
    device: Device | None = None,
    label: str | None = None,
) -> Array:
    """An array on a device, whose memory is left as it was."""
    return _allocate(shape, dtype, device, label, False)


def blank_image(
    shape: Shape,
    format: str = "rgba8unorm",
    *,
    kind: ImageKind = "2d",
    levels: int = 1,
    device: Device | None = None,
    label: str | None = None,
) -> Image:
    """A zeroed image of shape (height, width), after any layers or depth.

    Formats have WebGPU's names. With `levels=-1` the mip levels go down to one texel.
    """
    return _native.create_image(shape, format, kind, levels, device, label)


def image(
    data: ArrayLike,
    format: str | None = None,
    *,
    kind: ImageKind = "2d",
    levels: int = 1,
    device: Device | None = None,
    label: str | None = None,
) -> Image:
    """Copies texels of shape (height, width) or (height, width, channels) to a new image.

    The format follows the data, and is normalised for 8- and 16-bit integers.
    """
    texels: Any = plain(data)
    if format is None:
        channels = _CHANNELS.get(texels.shape[_AXES.get(kind, 3) :])
        storage = _STORAGE.get(texels.dtype.name)
        if not channels or not storage:
            raise ValueError(
                f"no image format holds {texels.shape} of {texels.dtype}: texels have 1, 2 or 4 "
                "channels of at most 32 bits"
            )
        format = channels + storage
    result = blank_image(texels.shape, format, kind=kind, levels=levels, device=device, label=label)
    result[...] = exact(texels, result.dtype).reshape(result.shape)
    return result
