"""The parallel algorithms.

NumPy arrays give NumPy arrays, from the CPU or a device. Device arrays give device arrays, and
only a call that returns a number waits. Inputs are taken flat, and are never changed unless they
are also `out`.
"""

import operator
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias, get_args, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._native import Array, capacity, new
from ._outputs import (
    U32,
    Data,
    as_u32,
    check_dtype,
    count_of,
    cut,
    following,
    matching,
    operand,
    shaped_like,
)
from ._records import code

Number: TypeAlias = float | np.number[Any]
Params: TypeAlias = Sequence[Number] | None
Operator = Literal["sum", "min", "max", "min_max"]
Place = Literal["best", "cpu", "device"]
Comparison = Literal["<", "<=", ">", ">=", "==", "!=", "between"]
Test: TypeAlias = str | tuple[Comparison, Number] | tuple[Literal["between"], Number, Number]

_OPERATORS = get_args(Operator)
_COMPARISONS = get_args(Comparison)
_CUSTOM = len(_OPERATORS)


def set_place(place: Place) -> None:
    """Chooses where calls on NumPy arrays run. The default is whichever has proved quicker."""
    _native.set_place(code(place, get_args(Place)))


def last_place() -> Place:
    """Where this thread's last call on NumPy arrays ran."""
    place: Place = get_args(Place)[_native.last_place()]
    return place


def _new_sorted(keys: Any, source: Any, offsets: Any) -> Any:
    """A sort leaves alone what is in no segment, so that must come from the source."""
    out = new(keys, source.dtype, capacity(source))
    if offsets is not None:
        out[...] = (source.counted(None) if type(source) is Array else source).reshape(-1)
    return out


def sort(
    x: Data,
    *,
    descending: bool = False,
    offsets: ArrayLike | None = None,
    bits: tuple[int, int] = (0, 0),
    out: Data | None = None,
) -> Data:
    """Sorts stably, or with `offsets` each segment by itself. `out=x` sorts in place.

    `bits` compares only (first, count) of an unsigned key's bits.
    """
    x = operand(x)
    if out is None:
        out = _new_sorted(x, x, offsets)
    _native.sort(
        x=x,
        out=out,
        offsets=as_u32(offsets),
        descending=descending,
        first_bit=bits[0],
        bit_count=bits[1],
    )
    result: Data = following(out, x)
    return result


def argsort(
    x: Data, *, descending: bool = False, offsets: ArrayLike | None = None, out: Data | None = None
) -> Data:
    """The uint32 indices that sort `x` stably."""
    x = operand(x)
    if out is None:
        out = new(x, U32)
        if offsets is not None:
            places = np.arange(capacity(x), dtype=U32)
            out[...] = _native.upload(places, x.device, None) if type(x) is Array else places
    keys = new(x, x.dtype)
    _native.sort(x=x, out=keys, out_indices=out, offsets=as_u32(offsets), descending=descending)
    result: Data = following(out, x)
    return result


def sort_pairs(
    keys: Data,
    values: Data,
    *,
    descending: bool = False,
    offsets: ArrayLike | None = None,
    out: tuple[Data, Data] | None = None,
) -> tuple[Data, Data]:
    """Sorts keys stably, and moves a 32- or 64-bit value with each."""
    keys = operand(keys)
    values = matching(keys, "`values`", values)
    ordered, moved = out or (_new_sorted(keys, keys, offsets), _new_sorted(keys, values, offsets))
    _native.sort(
        x=keys,
        out=ordered,
        values=values,
        out_values=moved,
        offsets=as_u32(offsets),
        descending=descending,
    )
    return following(ordered, keys), following(moved, keys)


def _one_fewer(count: Array) -> Array:
    """max(count, 1) - 1, with no expression, since the `cpu` device has none."""
    terms = new(count, U32, 3)
    terms[:1], terms[1:2], terms[2:] = count.reshape(1), 1, 2**32 - 1
    scan(terms[:2], "max", out=terms[:2])
    fewer: Array = sum(terms[1:], out=new(count, U32, 1))
    return fewer


def reduce(
    x: ArrayLike,
    op: Operator = "sum",
    *,
    dtype: DTypeLike | None = None,
    transform: str | None = None,
    combine: str | None = None,
    identity: Number | None = None,
    params: Params = None,
    offsets: ArrayLike | None = None,
    out: Array | NDArray[Any] | None = None,
) -> Any:
    """Combines the elements into a NumPy scalar, or for "min_max" a pair of them.

    `transform` is an expression in `x` and `i` that replaces each element. `combine` is one in `a`
    and `b` that replaces `op`, and goes with its `identity`. With `offsets` the result is an array,
    with an element for each segment. With `out` it is left there, and the call does not wait.
    """
    check_dtype(dtype, out)
    source, offsets = operand(x), as_u32(offsets)
    if offsets is not None:
        results = capacity(offsets) - 1 if capacity(offsets) else 0
    else:
        results = 2 if op == "min_max" and not combine else 1
    target: Any = out
    if out is None:
        target = new(source, source.dtype if dtype is None else dtype, results)
    _native.reduce(
        x=source,
        out=target,
        op=_CUSTOM if combine else code(op, _OPERATORS),
        transform=transform,
        combine=combine,
        identity=identity,
        params=params,
        offsets=offsets,
    )
    if (count := count_of(offsets)) is not None:
        return target.counted(_one_fewer(count))
    if out is not None or offsets is not None:
        return target
    return target[0] if results == 1 else tuple(np.asarray(target))


def sum(x: ArrayLike, **options: Any) -> Any:
    """`reduce` with "sum". Integers wrap, unless `dtype` widens them."""
    return reduce(x, "sum", **options)


def min(x: ArrayLike, **options: Any) -> Any:
    """`reduce` with "min". With no elements it is the type's greatest value."""
    return reduce(x, "min", **options)


def max(x: ArrayLike, **options: Any) -> Any:
    """`reduce` with "max". With no elements it is the type's least value."""
    return reduce(x, "max", **options)


def _find(search: Any, x: Any, out: Array | None) -> Any:
    x = operand(x)
    index = new(x, U32, 1) if out is None else out
    search(x=x, out_value=index)
    return index.item() if out is None else out


@overload
def argmin(x: ArrayLike) -> int: ...
@overload
def argmin(x: Array, *, out: Array) -> Array: ...
def argmin(x: ArrayLike, *, out: Array | None = None) -> Any:
    """The first index of the minimum, or 2**32 - 1 with no elements. `out` takes one uint32."""
    return _find(_native.argmin, x, out)


@overload
def argmax(x: ArrayLike) -> int: ...
@overload
def argmax(x: Array, *, out: Array) -> Array: ...
def argmax(x: ArrayLike, *, out: Array | None = None) -> Any:
    """The first index of the maximum, or 2**32 - 1 with no elements. `out` takes one uint32."""
    return _find(_native.argmax, x, out)


def scan(
    x: Data,
    op: Literal["sum", "min", "max"] = "sum",
    *,
    exclusive: bool = False,
    dtype: DTypeLike | None = None,
    transform: str | None = None,
    combine: str | None = None,
    identity: Number | None = None,
    params: Params = None,
    out: Data | None = None,
) -> Data:
    """Running sums, minima or maxima. The expressions are as in `reduce`."""
    check_dtype(dtype, out)
    x = operand(x)
    if out is None:
        out = new(x, x.dtype if dtype is None else dtype)
    _native.scan(
        x=x,
        out=out,
        op=_CUSTOM if combine else code(op, _OPERATORS),
        exclusive=exclusive,
        transform=transform,
        combine=combine,
        identity=identity,
        params=params,
    )
    result: Data = following(out, x)
    return result


def _predicate(x: Any, keep: Any, params: Params) -> dict[str, Any]:
    if isinstance(keep, str):
        return {"expression": keep, "params": params}
    if isinstance(keep, tuple) and len(keep) in (2, 3) and isinstance(keep[0], str):
        upper = keep[2] if len(keep) == 3 else None
        return {"comparison": code(keep[0], _COMPARISONS) + 1, "value": keep[1], "upper": upper}
    return {"mask": matching(x, "the mask", as_u32(keep))}


def mask(x: Data, keep: Test, *, params: Params = None, out: Data | None = None) -> Data:
    """A uint32 for each element: 1 if it passes a test, as in `select`, and otherwise 0."""
    x = operand(x)
    if out is None:
        out = shaped_like(x, U32)
    _native.mask(x=x, out=out, **_predicate(x, keep, params))
    result: Data = following(out, x)
    return result


def _compact(run: Any, x: Any, out: Any, **fields: Any) -> tuple[Any, Any]:
    count = new(x, U32, 1)
    if out is None:
        out = new(x, x.dtype)
    run(x=x, out=out, out_count=count, **fields)
    return out, count


def select(
    x: Data, keep: Test | ArrayLike, *, params: Params = None, out: Data | None = None
) -> Data:
    """The elements that pass, in order. On a device the result is counted.

    `keep` is a comparison such as `(">", 0)`, an expression such as `"x > p0"`, or a mask.
    """
    x = operand(x)
    result: Data = cut(*_compact(_native.select, x, out, **_predicate(x, keep, params)))
    return result


def argselect(
    x: Data, keep: Test | ArrayLike, *, params: Params = None, out: Data | None = None
) -> Data:
    """The uint32 indices of the elements that `select` keeps."""
    x = operand(x)
    count, indices = new(x, U32, 1), new(x, U32) if out is None else out
    _native.select(x=x, out_indices=indices, out_count=count, **_predicate(x, keep, params))
    result: Data = cut(indices, count)
    return result


def select_pairs(
    x: Data, values: Data, keep: Test | ArrayLike, *, params: Params = None
) -> tuple[Data, Data]:
    """`select`, with the value that goes with each element that is kept."""
    x = operand(x)
    values = matching(x, "`values`", values)
    moved, test = new(x, values.dtype), _predicate(x, keep, params)
    kept, count = _compact(_native.select, x, None, values=values, out_values=moved, **test)
    return cut(kept, count), cut(moved, count)


@overload
def partition(
    x: Array, keep: Test | ArrayLike, *, params: Params = None
) -> tuple[Array, Array]: ...
@overload
def partition(
    x: NDArray[Any], keep: Test | ArrayLike, *, params: Params = None
) -> tuple[NDArray[Any], int]: ...
def partition(x: Any, keep: Test | ArrayLike, *, params: Params = None) -> tuple[Any, Any]:
    """The elements that pass and then the others, both in order, and how many pass."""
    x = operand(x)
    out, count = _compact(_native.partition, x, None, **_predicate(x, keep, params))
    return following(out, x), count if type(count) is Array else count.item()


def unique(x: Data, *, out: Data | None = None) -> Data:
    """The first element of each run of equal bits. After a sort, those are the distinct ones."""
    result: Data = cut(*_compact(_native.unique, operand(x), out))
    return result


def run_length(x: Data) -> tuple[Data, Data]:
    """The element and the uint32 length of each run."""
    x = operand(x)
    lengths = new(x, U32)
    elements, count = _compact(_native.run_length, x, None, out_lengths=lengths)
    return cut(elements, count), cut(lengths, count)


def histogram(
    x: Data, bins: int, range: tuple[Number, Number] | None = None, *, out: Data | None = None
) -> Data:
    """uint32 counts of equal bins over [lower, upper). With no range, an integer is its own bin."""
    x = operand(x)
    if out is None:
        out = new(x, U32, operator.index(bins))
    elif capacity(out) != bins:
        raise ValueError(f"`out` must have {bins} elements")
    lower, upper = (None, None) if range is None else range
    _native.histogram(x=x, out=out, lower=lower, upper=upper)
    return out


def map(
    x: Data,
    expression: str,
    *,
    params: Params = None,
    dtype: DTypeLike | None = None,
    out: Data | None = None,
) -> Data:
    """A GLSL expression in each element `x`, its index `i` and the parameters `p0` to `p3`."""
    check_dtype(dtype, out)
    x = operand(x)
    if out is None:
        out = shaped_like(x, x.dtype if dtype is None else dtype)
    _native.map(x=x, out=out, expression=expression, params=params)
    result: Data = following(out, x)
    return result


def zip(
    x: Data,
    y: Data,
    expression: str,
    *,
    params: Params = None,
    dtype: DTypeLike | None = None,
    out: Data | None = None,
) -> Data:
    """`map` over two arrays, whose elements are `x` and `y`."""
    check_dtype(dtype, out)
    x = operand(x)
    y = matching(x, "`y`", y)
    if out is None:
        out = shaped_like(x, x.dtype if dtype is None else dtype, y)
    _native.zip(x=x, y=y, out=out, expression=expression, params=params)
    result: Data = following(out, x)
    return result


def gather(x: Data, indices: ArrayLike, *, out: Data | None = None) -> Data:
    """`x[indices]`. On a device, an index past the end makes the next wait raise RangeError."""
    x, indices = operand(x), operand(indices)
    if indices.dtype.kind == "b":
        raise TypeError("the indices are bools; shoal.select() takes a mask")
    indices = as_u32(indices)
    if out is None:
        out = shaped_like(indices, x.dtype, x)
    _native.gather(x=x, indices=indices, out=out)
    result: Data = following(out, indices)
    return result
