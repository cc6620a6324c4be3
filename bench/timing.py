"""What the benchmarks in Python share: their arguments, the clock and the rows."""

import argparse
import csv
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from report import COLUMNS

STEPS = 1000
RING = 4
CHAIN_SIZE = 256


def parse_sizes(text: str) -> list[int]:
    return [1 << int(n[2:]) if n.startswith("2^") else int(n) for n in text.split(",")]


class Bench:
    def __init__(
        self,
        library: str,
        device: str,
        wait: Callable[[], object],
        sizes: Sequence[int] = (1 << 10, 1 << 16, 1 << 24),
        least_samples: int = 3,
    ) -> None:
        parser = argparse.ArgumentParser()
        parser.add_argument("--works", default="*")
        parser.add_argument("--sizes", type=parse_sizes, default=list(sizes))
        parser.add_argument("--budget", type=float, default=30)
        parser.add_argument("files", nargs="*", help="ignored")
        arguments = parser.parse_args()
        self.sizes: list[int] = arguments.sizes
        self.wrong = False
        self._works: list[str] = arguments.works.split(",")
        self.budget_ns: float = arguments.budget * 1e6
        self._least_samples = least_samples
        self._library, self._device, self._wait = library, device, wait
        self._rows = csv.writer(sys.stdout, lineterminator="\n")
        self._rows.writerow(COLUMNS)

    def wants(self, work: str) -> bool:
        return any(fnmatchcase(work, pattern) for pattern in self._works)

    def _sample(self, call: Callable[[], object], calls: int, waits: bool) -> list[float]:
        times: list[int] = []
        deadline = time.perf_counter_ns() + self.budget_ns
        while len(times) < self._least_samples or time.perf_counter_ns() < deadline:
            start = time.perf_counter_ns()
            for _ in range(calls):
                call()
            if waits:
                self._wait()
            times.append(time.perf_counter_ns() - start)
        return [ns / calls / 1000 for ns in times]

    def measure(
        self,
        work: str,
        size: int,
        call: Callable[[], object],
        is_right: Callable[[], object],
        *,
        calls: tuple[int, ...] = (1,),
        blocking: bool = False,
        library: str | None = None,
    ) -> None:
        """Writes a row for each number of calls between waits, if the result is right."""
        if not self.wants(work):
            return
        call()
        self._wait()
        samples: dict[int, list[float]] = {}
        for count in calls:
            samples[count] = self._sample(call, count, not blocking)
            if 1000 * min(samples[count]) > self.budget_ns:
                break
        if not is_right():
            print(f"{work} of {size} gave a wrong result", file=sys.stderr)
            self.wrong = True
            return
        for count, times in samples.items():
            figures = (f"{f:.3f}" for f in (statistics.median(times), min(times), max(times)))
            row = [work, size, library or self._library, self._device, count, *figures]
            self._rows.writerow(row)
        sys.stdout.flush()
