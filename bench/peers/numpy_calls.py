"""NumPy's side of the cpu_ rows. Each is the quickest of the ways that NumPy has to do the work."""

import itertools
import sys
import timeit
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import numpy.typing as npt
from timing import Bench

Array = npt.NDArray[Any]
Way = Callable[[Array], tuple[Array, ...]]

SIZES = [1 << 16, 1 << 20, 10000019, 1 << 26]
ROTATED_BYTES = 128 << 20


def mix(x: Array) -> Array:
    x = (x ^ x >> 16) * np.uint32(0x7FEB352D)
    x = (x ^ x >> 15) * np.uint32(0x846CA68B)
    return np.asarray(x ^ x >> 16)


def noise(i: Array) -> Array:
    return mix(mix(i + 1) + i)


def skewed(i: Array) -> Array:
    return noise(4 * i) & noise(4 * i + 1) & noise(4 * i + 2) & noise(4 * i + 3)


def floats(i: Array) -> Array:
    return noise(i).view(np.int32).astype(np.float32) * np.float32(2.0**-31)


def wide(i: Array) -> Array:
    words = noise(i)
    return np.asarray(words.astype(np.uint64) << 32 | mix(words))


def sums(_: Array) -> Iterator[Way]:
    yield lambda x: (x.sum(dtype=x.dtype, keepdims=True),)


def scans(like: Array) -> Iterator[Way]:
    out = np.zeros_like(like)
    yield lambda x: (np.cumsum(x, dtype=x.dtype, out=out),)


def selections(like: Array) -> Iterator[Way]:
    mask = np.zeros(like.size, bool)
    yield lambda x: (np.compress(np.less(x, 1 << 31, out=mask), x),)
    yield lambda x: (x[np.less(x, 1 << 31, out=mask)],)


def histograms(_: Array) -> Iterator[Way]:
    def in_blocks(x: Array) -> tuple[Array]:
        """bincount first widens its input, which is quicker in blocks that fit the cache."""
        counts = np.zeros(256, np.intp)
        for start in range(0, x.size, 1 << 16):
            counts += np.bincount(x[start : start + (1 << 16)], minlength=256)
        return (counts,)

    yield in_blocks
    yield lambda x: (np.bincount(x, minlength=256),)


def sorts(like: Array) -> Iterator[Way]:
    out = np.zeros_like(like)

    def in_place(x: Array) -> tuple[Array]:
        np.copyto(out, x)
        out.sort()
        return (out,)

    yield in_place


def pair_sorts(like: Array) -> Iterator[Way]:
    values = np.arange(like.size, dtype=np.uint32)
    keys_out, values_out = np.zeros_like(like), np.zeros_like(values)
    pairs = np.zeros(like.size, "<u8")
    low, high = pairs.view("<u4")[::2], pairs.view("<u4")[1::2]

    def packed(x: Array) -> tuple[Array, Array]:
        """With each key above its index in 64 bits, the vector quicksort is stable."""
        high[:], low[:] = x, values
        pairs.sort()
        keys_out[:] = high
        return keys_out, np.take(values, low, out=values_out, mode="clip")

    def by_argsort(x: Array) -> tuple[Array, Array]:
        order = np.argsort(x, kind="stable")
        return x[order], values[order]

    yield packed
    if like.size <= 1 << 20:  # It is several times slower, and serves as the check.
        yield by_argsort


WORKS: dict[str, tuple[Callable[[Array], Iterator[Way]], Callable[[Array], Array], list[int]]] = {
    "cpu_sum": (sums, noise, SIZES),
    "cpu_scan": (scans, noise, SIZES),
    "cpu_select": (selections, noise, SIZES),
    "cpu_histogram": (histograms, lambda i: noise(i // 8) & 255, SIZES),
    "cpu_sort": (sorts, noise, SIZES),
    "cpu_sort_pairs": (pair_sorts, noise, SIZES),
    "cpu_sort.f32": (sorts, floats, [10000019]),
    "cpu_sort.u64": (sorts, wide, [10000019]),
    "cpu_sort.skewed": (sorts, skewed, [10000019]),
}


def measure(bench: Bench, work: str, size: int) -> None:
    ways_for, generate, _ = WORKS[work]
    data = generate(np.arange(size, dtype=np.uint32))
    copies = itertools.cycle(np.tile(data, (min(-(-ROTATED_BYTES // data.nbytes), 512), 1)))
    first, *others = ways = list(ways_for(data))
    agree = all(all(map(np.array_equal, first(data), way(data))) for way in others)

    def trial(way: Way) -> float:
        return min(timeit.repeat(lambda: way(next(copies)), number=1, repeat=3))

    best = min(ways, key=trial) if others else first
    bench.measure(work, size, lambda: best(next(copies)), lambda: agree, blocking=True)


def main() -> None:
    if int(np.__version__.partition(".")[0]) < 2:
        print(f"NumPy is left out, since {np.__version__} is not NumPy 2.", file=sys.stderr)
        return
    bench = Bench("numpy", f"NumPy {np.__version__}", lambda: None, sizes=[])
    for work, (_, _, sizes) in WORKS.items():
        for size in (bench.sizes or sizes) if bench.wants(work) else []:
            measure(bench, work, size)
    sys.exit(bench.wrong)


if __name__ == "__main__":
    main()
