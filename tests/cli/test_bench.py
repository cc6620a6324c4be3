"""The benchmark's harness and its report. No time is judged here."""

import csv
import subprocess
import sys
from pathlib import Path

REPORT = Path(__file__).parents[2] / "bench" / "report.py"
HEADER = "work,size,library,device,calls,median_us,min_us,max_us"


def output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_the_chosen_works_give_checked_rows(shoal):
    works = "round_trip*,*load,copy,wgsl_nbody,wgsl_compile.scan"
    arguments = ["--works", works, "--sizes", "2^8,4099", "--budget", "0"]
    lines = output_of(shoal.program.with_name("shoal-bench"), *arguments).splitlines()
    assert lines[0] == HEADER
    rows = {(row["work"], row["size"]) for row in csv.DictReader(lines)}
    sized = ["upload", "download", "copy", "wgsl_nbody"]
    assert rows > {(work, size) for work in sized for size in ["256", "4099"]}
    assert {work for work, _ in rows} == {
        *sized,
        "round_trip",
        "round_trip.mapped",
        "wgsl_compile.scan",
    }


def test_a_name_that_matches_no_work_is_an_error(shoal):
    command = [shoal.program.with_name("shoal-bench"), "--works", "nonsense"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 3
    assert "--works" in result.stderr


def test_the_report_judges_each_ratio_by_its_target(tmp_path):
    times = [
        ("round_trip", 1, 1, {"shoal": 20, "wgpu": 70}),
        ("sum", 2**20, 100, {"shoal": 10, "cub": 12}),
        ("sum", 2**28, 100, {"shoal": 250, "cub": 250}),
        ("sum", 2**28, 1, {"shoal": 270, "lampshade": 400}),
        ("scan", 2**28, 1, {"shoal": 600, "lampshade": 1000}),
        ("copy", 2**28, 100, {"cub": 500}),
        ("sum.u64", 2**20, 100, {"shoal": 22, "cub": 16}),
    ]
    rows = [
        f'{work},{size},{library},"a, b",{calls},{time},{time},{time}'
        for work, size, calls, libraries in times
        for library, time in libraries.items()
    ]
    (tmp_path / "rows.csv").write_text("\n".join([HEADER, *rows]))
    printed = output_of(sys.executable, REPORT, tmp_path / "rows.csv")
    table = [[cell.strip() for cell in line.split("|")] for line in printed.splitlines()]
    assert [(c[1], c[5], c[7], c[9]) for c in table if len(c) > 1][2:] == [
        ("round_trip", "wgpu", "3.50x", "MISSED"),
        ("sum", "cub", "1.20x", "MISSED"),
        ("sum", "cub", "1.00x", "met"),
        ("sum", "lampshade", "1.48x", "met (bandwidth)"),
        ("scan", "lampshade", "1.67x", "MISSED"),
        ("sum.u64", "cub", "0.73x", "met"),
        ("sum.u64", "shoal sum", "0.91x", "met"),
    ]
    assert "4 of 7 measured targets met" in printed


def test_the_gaps_are_in_bytes_a_second_and_the_worst_comes_first(tmp_path):
    times = {"copy": 40, "sum": 25, "sum.u64": 100, "sum.gl": 50, "sum.offset.gl": 200}
    rows = [f"{work},{2**24},shoal,a,100,{time},{time},{time}" for work, time in times.items()]
    (tmp_path / "rows.csv").write_text("\n".join([HEADER, *rows]))
    printed = output_of(sys.executable, REPORT, tmp_path / "rows.csv", "--gaps", "2")
    table = [[cell.strip() for cell in line.split("|")] for line in printed.splitlines()]
    assert [(c[1], c[5], c[7]) for c in table if len(c) > 1 and c[7].endswith("x")] == [
        ("sum.gl", "sum", "0.50x"),
        ("sum.u64", "copy", "0.40x"),
        ("sum", "copy", "0.80x"),
        ("sum.offset.gl", "sum.gl", "0.25x"),
        ("sum.u64", "sum", "0.50x"),
    ]
