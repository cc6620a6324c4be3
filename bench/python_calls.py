"""Shoal through Python. WORK.python is shoal-bench's WORK, but allocates its results."""

import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
import shoal
from numpy.typing import NDArray
from timing import CHAIN_SIZE, RING, STEPS, Bench

KERNELS = Path(__file__).parent / "kernels"
WAKE_SECONDS = 0.3
HALF = 1 << 31
ROTATED_BYTES = 128 << 20

Host = NDArray[Any]


def runs(x: Host) -> Host:
    return np.repeat(x[::8], 8)[: len(x)]


def run_starts(x: Host) -> Host:
    starts: Host = x[np.append(True, x[1:] != x[:-1])]
    return starts


# Name: the input from random words, the call on it and on indices, and NumPy's answer.
ALGORITHMS: dict[str, tuple[Callable[[Host], Host], Callable[..., Any], Callable[..., Any]]] = {
    "sum": (np.asarray, lambda x, i: shoal.sum(x, out=i[:1]), lambda x, i: x.sum(dtype="u4")),
    "argmin": (np.asarray, lambda x, i: shoal.argmin(x, out=i[:1]), lambda x, i: x.argmin()),
    "min_max": (
        np.asarray,
        lambda x, i: shoal.reduce(x, "min_max"),
        lambda x, i: (x.min(), x.max()),
    ),
    "mask": (np.asarray, lambda x, i: shoal.mask(x, ("<", HALF)), lambda x, i: x < HALF),
    "select.indices": (
        np.asarray,
        lambda x, i: shoal.argselect(x, ("<", HALF)),
        lambda x, i: np.flatnonzero(x < HALF),
    ),
    "scan": (np.asarray, lambda x, i: shoal.scan(x), lambda x, i: x.cumsum(dtype="u4")),
    "select": (np.asarray, lambda x, i: shoal.select(x, ("<", HALF)), lambda x, i: x[x < HALF]),
    "partition": (
        np.asarray,
        lambda x, i: shoal.partition(x, ("<", HALF))[0],
        lambda x, i: np.append(x[x < HALF], x[x >= HALF]),
    ),
    "unique": (runs, lambda x, i: shoal.unique(x), lambda x, i: run_starts(x)),
    "run_length": (runs, lambda x, i: shoal.run_length(x)[0], lambda x, i: run_starts(x)),
    "histogram": (
        lambda x: runs(x) & 255,
        lambda x, i: shoal.histogram(x, 256),
        lambda x, i: np.bincount(x, minlength=256),
    ),
    "sort": (np.asarray, lambda x, i: shoal.sort(x), lambda x, i: np.sort(x)),
    "sort_pairs": (np.asarray, lambda x, i: shoal.sort_pairs(x, i)[0], lambda x, i: np.sort(x)),
    "map": (np.asarray, lambda x, i: shoal.map(x, "3 * x + 1"), lambda x, i: 3 * x + 1),
    "zip": (np.asarray, lambda x, i: shoal.zip(x, i, "x + y"), np.add),
    "gather": (np.asarray, shoal.gather, lambda x, i: x[i]),
    "copy": (np.asarray, lambda x, i: x.copy(), lambda x, i: x),
    "create": (np.asarray, lambda x, i: shoal.zeros(len(x), x.dtype), lambda x, i: 0 * x),
}

# Name: the call on NumPy arrays. NumPy's own is the answer above.
ON_NUMPY: dict[str, Callable[..., Any]] = {
    "sum": lambda x, i: shoal.sum(x),
    "argmin": lambda x, i: shoal.argmin(x),
} | {
    name: ALGORITHMS[name][1]
    for name in (
        "min_max",
        "mask",
        "scan",
        "select",
        "unique",
        "histogram",
        "sort",
        "map",
        "gather",
    )
}


def wake(bench: Bench) -> None:
    """A GPU's clocks fall while the host prepares inputs, so load it until they are back up."""
    device = shoal.default_device()
    if device.info.kind == "software" or not bench.budget_ns:
        return
    load, end = shoal.zeros(1 << 24, np.uint32), time.perf_counter() + WAKE_SECONDS
    while time.perf_counter() < end:
        for _ in range(16):
            shoal.map(load, "x + 1u", out=load)
        device.finish()


def time_round_trip(bench: Bench) -> None:
    count, counter = shoal.Kernel(KERNELS / "count.comp"), shoal.zeros(1, np.uint32)
    seen: list[int] = []

    def call() -> None:
        count(1, counter=counter)
        seen.append(counter.item())

    def is_right() -> bool:
        return seen == list(range(1, len(seen) + 1))

    bench.measure("round_trip.python", 1, call, is_right, blocking=True)


def time_chain(bench: Bench) -> None:
    step = shoal.Kernel(KERNELS / "step.comp")
    ring = [shoal.zeros(CHAIN_SIZE, np.uint32) for _ in range(RING)]

    def chain() -> None:
        for i in range(STEPS):
            step(CHAIN_SIZE, before=ring[i % RING], after=ring[(i + 1) % RING])

    def advances(call: Callable[[], None]) -> bool:
        before = ring[0].read()
        call()
        return np.array_equal(ring[0], before + STEPS)

    with shoal.Graph() as graph:
        chain()
    bench.measure("chain_1000.python", CHAIN_SIZE, chain, lambda: advances(chain))
    bench.measure("replay_1000.python", CHAIN_SIZE, graph.replay, lambda: advances(graph.replay))


def time_transfers(bench: Bench, data: Host) -> None:
    x, out = shoal.zeros(len(data), data.dtype), np.zeros_like(data)

    def upload() -> None:
        x[:] = data

    bench.measure("upload.python", data.nbytes, upload, lambda: np.array_equal(x, data))
    upload()
    bench.measure(
        "download.python",
        data.nbytes,
        lambda: x.read(out),
        lambda: np.array_equal(out, data),
        blocking=True,
    )


def time_on_device(bench: Bench, name: str, words: Host, indices: Host) -> None:
    shape, call, answer = ALGORITHMS[name]
    data, beside = shape(words), shoal.array(indices)
    first = shoal.array(data)
    copies = cycle([first.copy() for _ in range(np.clip(ROTATED_BYTES // data.nbytes, 1, 512))])
    wake(bench)
    bench.measure(
        f"{name}.python",
        len(data),
        lambda: call(next(copies), beside),
        lambda: np.array_equal(np.ravel(call(first, beside)), np.ravel(answer(data, indices))),
        calls=(1, 100),
    )


def time_on_numpy(bench: Bench, name: str, words: Host, indices: Host) -> None:
    shape, _, answer = ALGORITHMS[name]
    work, data = f"{name}.ndarray", shape(words)
    ours, theirs = partial(ON_NUMPY[name], data, indices), partial(answer, data, indices)
    right = np.array_equal(ours(), theirs())
    bench.measure(work, len(data), ours, lambda: right, blocking=True)
    bench.measure(work, len(data), theirs, lambda: right, blocking=True, library="numpy")


def main() -> None:
    device = shoal.default_device()
    bench = Bench("shoal", device.info.name, device.finish)
    time_round_trip(bench)
    time_chain(bench)
    random = np.random.default_rng(1)
    for size in bench.sizes:
        words = random.integers(1 << 32, size=size, dtype=np.uint32)
        indices = random.integers(size, size=size, dtype=np.uint32)
        time_transfers(bench, words)
        for name in ALGORITHMS:
            if bench.wants(f"{name}.python"):
                time_on_device(bench, name, words, indices)
        for name in ON_NUMPY:
            if bench.wants(f"{name}.ndarray"):
                time_on_numpy(bench, name, words, indices)
    sys.exit(bench.wrong)


if __name__ == "__main__":
    main()
