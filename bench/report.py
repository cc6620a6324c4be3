#!/usr/bin/env python3
"""Merges benchmark CSV files and prints Shoal's ratio to each peer, beside its target."""

import argparse
import csv
import os
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

COLUMNS = ["work", "size", "library", "device", "calls", "median_us", "min_us", "max_us"]

# The bytes that each algorithm must move for one u32 element. A copy moves 8.
TRAFFIC = {
    "sum": 4,
    "argmin": 4,
    "scan": 8,
    "select": 6,
    "run_length": 5,
    "histogram": 4,
    "sort": 36,
    "sort_pairs": 68,
}
OTHER_TRAFFIC = {
    **dict.fromkeys(["fill", "create", "image_fill", "min_max", "argmax", "segmented_sum"], 4),
    **dict.fromkeys(["copy", "image_copy", "image_from_buffer", "image_to_buffer"], 8),
    **dict.fromkeys(["mask", "map", "partition", "select.indices", "select.constant"], 8),
    **dict.fromkeys(["zip", "gather", "scan.wide", "run_length.random", "select.values"], 12),
    **dict.fromkeys(["image_write", "image_read", "image_create"], 4),
    **dict.fromkeys(["upload_doubles", "download_doubles"], 4),
    "argmax.values": 8,
    "select.mask": 10,
    "unique": 4.5,
    "sort.bits": 20,
    "sort.in_place": 44,
}
WIDTHS = {"u8": 0.25, "u64": 2, "f64": 2}
# The work that shows the bandwidth limit of each of these. The first that fits is used.
LIMITS = {
    "upload_* image_write* image_create* create.data*": "upload",
    "download_* image_read*": "download",
    "*.ndarray *.command upload* download* sort* segmented_sort* image_blur*": None,
    "*": "copy",
}
PEERS = ["cub", "lampshade", "wgpu", "numpy"]
PLACES = ["gl", "gles", "cpu"]
ALGORITHMS = " ".join(TRAFFIC)
ONE_CALLS = "one_call_sum one_call_scan one_call_sort"
LARGE = range(1 << 24, 1 << 63)


class Key(NamedTuple):
    work: str
    size: int
    library: str
    calls: int


Times = dict[Key, float]


@dataclass(frozen=True)
class Comparison:
    """Shoal's rows for `works` set against another row. The first that fits a pair is used."""

    works: str  # Patterns, with spaces between them.
    library: str
    goal: float | None  # The least ratio of the other time to Shoal's.
    calls: int = 1
    other: str = "{work}"  # {base} is the work without its last suffix.
    sizes: range = range(1 << 63)
    weight: float = 1  # Shoal's bytes over the other row's.


COMPARISONS = [
    Comparison("round_trip", "wgpu", 4),
    Comparison("round_trip", "wgpu", None, other="round_trip.spin"),
    Comparison("round_trip.mapped", "wgpu", None, other="round_trip"),
    Comparison("round_trip.python", "wgpu", 5),
    Comparison("*.python", "shoal", None, calls=100, other="{base}"),
    Comparison("*.ndarray *.command", "numpy", None),
    Comparison("chain_1000", "wgpu", 2),
    Comparison("replay_1000.host", "shoal", 100, other="chain_1000.host"),
    Comparison("replay_1000", "wgpu", None, other="chain_1000.prebuilt"),
    Comparison("chain_1000.profiler_off", "shoal", 0.95, other="chain_1000.host"),
    Comparison("long_kernel", "shoal", 0.95, other="long_kernel.profiled"),
    Comparison("long_kernel.profiled", "shoal", 0.95, other="long_kernel"),
    Comparison("upload", "wgpu", 10, sizes=range(1 << 27, 1 << 63)),
    Comparison("download", "wgpu", 4, sizes=range(1 << 27, 1 << 63)),
    Comparison("image_blur", "wgpu", 3, sizes=range(12_000_000, 1 << 63)),
    Comparison("image_blur", "wgpu", None),
    Comparison("image_blur.kernel", "wgpu", None, calls=100),
    Comparison("wgsl_compile.*", "naga", 2),
    Comparison("wgsl_matmul wgsl_nbody wgsl_scan", "wgpu", 1 / 1.05, calls=100),
    Comparison("second_process", "wgpu", 2),
    Comparison("second_process", "shoal", 10, other="first_process"),
    Comparison("second_process.glsl", "shoal", 10, other="first_process.glsl"),
    Comparison("cold_8_workers", "shoal", 4, other="cold_1_worker"),
    Comparison("cold_8_workers.glsl", "shoal", 4, other="cold_1_worker.glsl"),
    Comparison("round_trip*.gl chain_1000.gl", "opengl", 1 / 1.2, other="{base}"),
    Comparison("sum.gl scan.gl sort.gl", "shoal", 0.8, calls=100, other="{base}", sizes=LARGE),
    Comparison("image_blur.gl", "wgpu", 3, other="{base}", sizes=range(12_000_000, 1 << 63)),
    Comparison("cpu_sum", "shoal", 0.8, other="cpu_read"),
    Comparison("cpu_scan cpu_select cpu_histogram cpu_sort_pairs", "numpy", 2),
    Comparison("cpu_sort", "numpy", 2 if len(os.sched_getaffinity(0)) >= 16 else 1),
    Comparison("cpu_*", "numpy", None),
    Comparison(ONE_CALLS, "shoal", 1 / 1.2, other="{work}.cpu"),
    Comparison(ONE_CALLS, "shoal", 1 / 1.2, other="{work}.device"),
    Comparison("copy", "cub", None, calls=100),
    Comparison(ALGORITHMS, "cub", 1.5, calls=100, sizes=range((1 << 20) + 1)),
    Comparison(ALGORITHMS, "cub", 1, calls=100),
    Comparison("*", "cub", 0.7, calls=100),
    Comparison(ALGORITHMS, "lampshade", 2),
    Comparison("argmin histogram", "shoal", 0.85, calls=100, other="sum"),
    Comparison("*.counted", "shoal", 1 / 1.1, calls=100, other="{base}"),
    Comparison("*.[if]32", "shoal", 0.85, calls=100, other="{base}"),
    Comparison("*.[uif]64", "shoal", 0.85, calls=100, other="{base}", weight=2),
    Comparison("*", "lampshade", None),
    Comparison("*", "wgpu", None),
]


class Line(NamedTuple):
    work: str
    size: str
    calls: str
    shoal_us: str
    against: str = ""
    its_us: str = ""
    ratio: str = ""
    target: str = ""
    result: str = ""


def read_rows(paths: list[Path]) -> list[dict[str, str]]:
    rows: list[dict[str, str]] = []
    for path in paths:
        with path.open(newline="", encoding="utf-8-sig") as file:
            reader = csv.DictReader(file)
            if reader.fieldnames not in (None, COLUMNS):
                raise SystemExit(f"{path}: the columns must be {','.join(COLUMNS)}")
            rows.extend(row for row in reader if list(row.values()) != COLUMNS)
    return rows


def at_bandwidth_limit(times: Times, key: Key) -> bool:
    """Whether Shoal is within 10% of the time that the fastest copy needs for the same traffic."""
    copies = [time for k, time in times.items() if (k.work, k.size) == ("copy", key.size)]
    return bool(copies) and times[key] <= 1.1 * min(copies) * TRAFFIC[key.work] / 8


def verdict(times: Times, key: Key, comparison: Comparison, ratio: float) -> str:
    if comparison.goal is None:
        return ""
    if ratio >= comparison.goal:
        return "met"
    if comparison.library == "lampshade" and at_bandwidth_limit(times, key):
        return "met (bandwidth)"
    return "MISSED"


def format_size(size: int) -> str:
    return f"2^{size.bit_length() - 1}" if size > 1024 and size.bit_count() == 1 else f"{size:,}"


def describe(times: Times, key: Key) -> Line:
    return Line(key.work, format_size(key.size), str(key.calls), f"{times[key]:,.1f}")


def matches(work: str, patterns: str) -> bool:
    return any(fnmatchcase(work, pattern) for pattern in patterns.split())


def compare(times: Times, work: str, size: int) -> Iterator[Line]:
    seen = set()
    for comparison in COMPARISONS:
        if size not in comparison.sizes:
            continue
        if not matches(work, comparison.works):
            continue
        other = comparison.other.format(work=work, base=work.rpartition(".")[0])
        # Calls too slow for a run of 100 are compared singly.
        for calls in (comparison.calls, 1):
            ours, theirs = (
                Key(work, size, "shoal", calls),
                Key(other, size, comparison.library, calls),
            )
            if ours not in times or theirs not in times or (other, comparison.library) in seen:
                continue
            seen.add((other, comparison.library))
            ratio = comparison.weight * times[theirs] / times[ours]
            yield describe(times, ours)._replace(
                against=comparison.library + ("" if other == work else f" {other}"),
                its_us=f"{times[theirs]:,.1f}",
                ratio=f"{ratio:.2f}x",
                target=f"{comparison.goal:.3g}x" if comparison.goal else "",
                result=verdict(times, ours, comparison, ratio),
            )


def build_lines(times: Times) -> list[Line]:
    jobs: dict[tuple[str, int], list[Key]] = {}
    for key in times:
        if key.library == "shoal":
            jobs.setdefault((key.work, key.size), []).append(key)
    lines: list[Line] = []
    for (work, size), keys in jobs.items():
        lines += list(compare(times, work, size)) or [describe(times, key) for key in keys]
    return lines


def references(key: Key) -> Iterator[tuple[str, Key, float]]:
    """The rows that one of Shoal's may be set against: the kind, the row, and a factor for it."""
    name, _, suffix = key.work.rpartition(".")
    name, place = (name, f".{suffix}") if suffix in PLACES else (key.work, "")
    for library in PEERS:
        yield "a peer", key._replace(library=library), 1
    if place in (".gl", ".gles"):
        yield "Vulkan", key._replace(work=name), 1
    twin = name.rpartition(".")[0]
    if twin and not name.endswith((".ndarray", ".command")):
        yield "the plain twin", key._replace(work=twin + place), traffic(name) / traffic(twin)
    limit = next(to for works, to in LIMITS.items() if matches(name, works))
    if limit and key.size >= 1 << 20:
        yield "the bandwidth", key._replace(work=limit + place), traffic(name) / traffic(limit)


def traffic(work: str) -> float:
    """The bytes that a work must move for each unit of its size."""
    known, names = TRAFFIC | OTHER_TRAFFIC, work.split(".")
    nearest = (".".join(names[:count]) for count in range(len(names), 0, -1))
    width = next((WIDTHS[name] for name in names if name in WIDTHS), 1)
    return width * next((known[name] for name in nearest if name in known), 1)


def print_gaps(times: Times, count: int) -> None:
    gaps: dict[str, dict[tuple[str, int, str], tuple[float, Line]]] = {}
    # A run of calls takes the place of a single call, where both rows have one.
    for key in sorted((key for key in times if key.library == "shoal"), key=lambda key: key.calls):
        for kind, other, factor in references(key):
            if other in times:
                ratio = factor * times[other] / times[key]
                line = describe(times, key)._replace(
                    against=other.work if other.library == "shoal" else other.library,
                    its_us=f"{times[other]:,.1f}",
                    ratio=f"{ratio:.2f}x",
                )
                gaps.setdefault(kind, {})[key.work, key.size, line.against] = ratio, line
    for kind, found in sorted(gaps.items()):
        print(f"Against {kind}:\n")
        print_table([line for _, line in sorted(found.values())[:count]], columns=7)
        print()


def print_table(lines: list[Line], columns: int = len(Line._fields)) -> None:
    head = Line("work", "size", "calls", "Shoal, µs", "against", "µs", "ratio", "target", "result")
    aligns = "<>>><>>><"
    widths = [max(map(len, column)) for column in zip(head, *lines, strict=True)]
    rule = ["-" * (w - 1) + (":" if a == ">" else "-") for a, w in zip(aligns, widths, strict=True)]
    for line in (head, rule, *lines):
        cells = (f"{cell:{a}{w}}" for cell, a, w in zip(line, aligns, widths, strict=True))
        print("| " + " | ".join(list(cells)[:columns]) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.csv")
    parser.add_argument("--csv", type=Path, help="write the merged rows here")
    parser.add_argument("--gaps", type=int, metavar="N", help="print the N worst of each kind")
    args = parser.parse_args()

    rows = read_rows(args.files)
    if args.csv:
        with args.csv.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)

    times = {
        Key(row["work"], int(row["size"]), row["library"], int(row["calls"])): float(
            row["median_us"]
        )
        for row in rows
    }
    for library, device in sorted({(row["library"], row["device"]) for row in rows}):
        print(f"- {library}: {device}")
    print()
    if args.gaps:
        print_gaps(times, args.gaps)
        return
    lines = build_lines(times)
    print_table(lines)
    results = [line.result for line in lines if line.result]
    print(f"\n{len(results) - results.count('MISSED')} of {len(results)} measured targets met.")


if __name__ == "__main__":
    main()
