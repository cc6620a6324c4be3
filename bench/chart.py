#!/usr/bin/env python3
"""Draws the README's chart, as SVG on standard output, from a benchmark's CSV file."""

import argparse
import math
from html import escape
from pathlib import Path
from typing import NamedTuple

from report import Key, read_rows


class Bar(NamedTuple):
    label: str
    work: str
    size: int


class Panel(NamedTuple):
    title: str
    library: str
    calls: int
    bars: list[Bar]


ALGORITHMS = ["sum", "scan", "select", "run_length", "histogram", "sort", "sort_pairs"]
CALLS = [
    Bar("dispatch and read", "round_trip", 1),
    Bar("1,000 dispatches", "chain_1000", 256),
    Bar("upload 128 MiB", "upload", 1 << 27),
    Bar("download 128 MiB", "download", 1 << 27),
]
PANELS = [
    Panel("Against wgpu", "wgpu", 1, CALLS),
    Panel("Against CUB, 2^20 items", "cub", 100, [Bar(w, w, 1 << 20) for w in ALGORITHMS]),
    Panel("Against CUB, 2^24 items", "cub", 100, [Bar(w, w, 1 << 24) for w in ALGORITHMS]),
]
PANEL_WIDTH, LABEL_WIDTH, BAR_WIDTH, ROW_HEIGHT, TOP = 300, 128, 120, 22, 56


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def draw_panel(panel: Panel, times: dict[Key, float], left: int) -> list[str]:
    ratios = [
        times[Key(bar.work, bar.size, panel.library, panel.calls)]
        / times[Key(bar.work, bar.size, "shoal", panel.calls)]
        for bar in panel.bars
    ]
    start, scale = left + LABEL_WIDTH, BAR_WIDTH / math.ceil(max(ratios))
    parts = [text(left + 8, TOP - 10, panel.title, 'font-weight="bold"')]
    for row, (bar, ratio) in enumerate(zip(panel.bars, ratios, strict=True)):
        y, width = TOP + row * ROW_HEIGHT, ratio * scale
        parts += [
            text(start - 6, y + 13, bar.label, 'text-anchor="end"'),
            f'<rect x="{start}" y="{y}" width="{width:.1f}" height="17" fill="#1f7a9e"/>',
            text(start + max(width, scale) + 5, y + 13, f"{ratio:.1f}x"),
        ]
    height = len(ratios) * ROW_HEIGHT
    return [*parts, f'<path d="M{start + scale:.1f} {TOP - 3}v{height}" stroke="#e08a1e"/>']


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    rows = read_rows([parser.parse_args().results])
    times = {
        Key(r["work"], int(r["size"]), r["library"], int(r["calls"])): float(r["median_us"])
        for r in rows
    }
    device = next(r["device"] for r in rows if r["library"] == "cub")
    width = PANEL_WIDTH * len(PANELS)
    height = TOP + ROW_HEIGHT * max(len(panel.bars) for panel in PANELS) + 8
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(8, 20, f"Shoal's speed as a multiple of the peer's (the line), on an {device}"),
        *(part for i, p in enumerate(PANELS) for part in draw_panel(p, times, i * PANEL_WIDTH)),
        "</svg>",
        sep="\n",
    )


if __name__ == "__main__":
    main()
