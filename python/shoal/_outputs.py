"""Operands and results of the algorithms, on whichever side their input is."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ._convert import exact, plain
from ._native import Array, capacity, new

Data = TypeVar("Data", Array, NDArray[Any])

U32 = np.dtype(np.uint32)


def operand(data: Any) -> Any:
    usual = type(data) is Array or (type(data) is np.ndarray and data.dtype.isnative)
    return data if usual else plain(data)


def as_u32(data: Any) -> Any:
    """NumPy's indices are int64 and its masks are bool, where a device's are uint32."""
    return data if data is None or type(data) is Array else exact(data, U32)


def shaped_like(source: Any, dtype: DTypeLike, beside: Any = None) -> Any:
    shape = capacity(source) if count_of(source) is not None else source.shape
    return new(beside if type(beside) is Array else source, dtype, shape)


def check_dtype(dtype: DTypeLike | None, out: Any) -> None:
    """Work is done in the type of its output, so a `dtype` that differs would be ignored."""
    if dtype is not None and out is not None and np.dtype(dtype) != out.dtype:
        raise TypeError(f"`dtype` is {np.dtype(dtype)}, but `out` is of {out.dtype}")


def count_of(data: Any) -> Array | None:
    return data.count if type(data) is Array else None


def matching(x: Any, name: str, other: Any) -> Any:
    """An operand with an element for each of `x`. The library would ignore any more than that."""
    other = operand(other)
    if capacity(other) != capacity(x) and count_of(x) is None:
        raise ValueError(f"the input has {capacity(x)} elements, but {name} has {capacity(other)}")
    return other


def following(out: Any, source: Any) -> Any:
    """An output with the count of the input that it matches element for element."""
    if type(out) is not Array:
        return out
    count = count_of(source)
    return out if count is None and out.count is None else out.counted(count)


def cut(out: Any, count: Any) -> Any:
    """An output with the count that its algorithm produced, which stays on a device."""
    return out.counted(count) if type(out) is Array else out.ravel()[: count.item()]
