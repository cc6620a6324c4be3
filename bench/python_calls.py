"""Shoal through Python. WORK.python is shoal-bench's WORK, but allocates its results."""

import sys
import time
from collections.abc import Callable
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
    "gather": (np.asarray, shoal.gather, lambda x, i: x[i]),
}

# Name: the call on a NumPy array. NumPy's own is the answer above.
ON_NUMPY: dict[str, Callable[[Host], Any]] = {
    "sum": shoal.sum,
    "scan": shoal.scan,
    "select": lambda x: shoal.select(x, ("<", HALF)),
    "sort": shoal.sort,
}


def wake() -> None:
    """A GPU's clocks fall while the host prepares inputs, so load it until they are back up."""
    device = shoal.default_device()
    if device.info.kind == "software":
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
    wake()
    bench.measure(
        f"{name}.python",
        len(data),
        lambda: call(next(copies), beside),
        lambda: np.array_equal(np.ravel(call(first, beside)), np.ravel(answer(data, indices))),
        calls=(1, 100),
    )


def time_on_numpy(bench: Bench, name: str, data: Host) -> None:
    work, call, answer = f"{name}.ndarray", ON_NUMPY[name], ALGORITHMS[name][2]
    right = np.array_equal(call(data), answer(data, None))
    bench.measure(work, len(data), lambda: call(data), lambda: right, blocking=True)
    bench.measure(
        work, len(data), lambda: answer(data, None), lambda: right, blocking=True, library="numpy"
    )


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
                time_on_numpy(bench, name, words)
    sys.exit(bench.wrong)


if __name__ == "__main__":
    main()
