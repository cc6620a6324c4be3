"""Conversions that NumPy does for the extension, away from its fast paths."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Shape = tuple[int, ...]


def plain(data: ArrayLike) -> NDArray[Any]:
    """Contiguous, aligned and in the machine's byte order, and a copy only if it must be."""
    if isinstance(data, np.ma.MaskedArray):
        raise TypeError("a masked array would lose its mask; use its compressed() or filled()")
    array = np.asarray(data)
    if array.dtype.hasobject:
        raise TypeError("an array of Python objects cannot go to a device")
    return np.require(array, array.dtype.newbyteorder("="), ("C", "A"))


def exact(data: ArrayLike, dtype: DTypeLike) -> NDArray[Any]:
    """The data in another dtype. Floats may round, and any other change of value is an error."""
    given, wanted = plain(data), np.dtype(dtype)
    if given.dtype == wanted or given.size == 0:
        return given.astype(wanted, copy=False)
    if given.dtype.kind in "iu" and wanted.kind in "iu":
        limits = np.iinfo(wanted.str)
        for end in (int(given.min()), int(given.max())):
            if not limits.min <= end <= limits.max:
                raise OverflowError(f"{end} does not fit in {wanted}")
    elif not np.can_cast(given.dtype, wanted, "same_kind") or wanted.kind not in "iuf":
        raise TypeError(f"{given.dtype} cannot be given for {wanted}")
    try:
        with np.errstate(over="raise"):
            return given.astype(wanted)
    except FloatingPointError:
        raise OverflowError(f"a value does not fit in {wanted}") from None


def fitted(data: ArrayLike, shape: Shape, dtype: np.dtype[Any]) -> NDArray[Any]:
    """What `array[...] = data` writes."""
    if dtype.names and not isinstance(data, np.ndarray):
        data = np.array(data, dtype)
    array = exact(data, dtype)
    return array if array.shape == shape else np.broadcast_to(array, shape)


def values(data: Any, dtype: np.dtype[Any] | None) -> NDArray[Any]:
    """Numbers for a kernel's parameter, in its dtype if it has just one, or else laid-out bytes."""
    if isinstance(data, bytes | bytearray):
        return np.frombuffer(data, "V1")
    array = plain(data)
    return array if dtype is None or array.dtype.kind == "V" else exact(array, dtype)


def reshaped(
    shape: Shape, dtype: np.dtype[Any], sizes: tuple[Any, ...]
) -> tuple[Shape, np.dtype[Any]]:
    return np.empty(shape, []).reshape(*sizes).shape, dtype


def viewed(shape: Shape, dtype: np.dtype[Any], like: DTypeLike) -> tuple[Shape, np.dtype[Any]]:
    wanted = np.dtype(like)
    if not wanted.base.isnative:
        raise ValueError(f"a device array is in the machine's byte order, so it cannot be {wanted}")
    if wanted.itemsize != dtype.itemsize:
        if not shape or not wanted.itemsize or shape[-1] * dtype.itemsize % wanted.itemsize:
            raise ValueError(f"the last axis of {shape} {dtype} does not divide into {wanted}")
        shape = (*shape[:-1], shape[-1] * dtype.itemsize // wanted.itemsize)
    return shape + wanted.shape, wanted.base


def repeated(element: np.dtype[Any], count: int) -> np.dtype[Any]:
    return np.dtype((element.base, (count, *element.shape)))


def structured(members: list[tuple[str, np.dtype[Any], int]], stride: int) -> np.dtype[Any]:
    # SPIR-V that has been stripped has no names.
    names = [name or f"f{i}" for i, (name, _, _) in enumerate(members)]
    formats = [dtype for _, dtype, _ in members]
    offsets = [offset for _, _, offset in members]
    size = max([stride, *(offset + dtype.itemsize for _, dtype, offset in members)])
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})


def check_layout(shape: Shape, given: np.dtype[Any], declared: np.dtype[Any]) -> None:
    """Refuses memory that a kernel would misread. A void dtype without fields is any layout."""
    if given.kind in "iuf":
        rows = {math.prod(shape[axis:]) * given.itemsize for axis in range(1, len(shape))}
        fits = declared.itemsize in rows
    else:
        fits = given == declared or (given.kind == "V" and not given.names)
    if not fits:
        raise TypeError(
            f"the kernel's elements are {declared}, padding included, "
            f"but it was given {shape} of {given}; Kernel.dtype() gives the dtype to use"
        )
