import json
import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest

DOUBLE = ("buffer Data { float x[]; };", "x[i] *= 2.0;")


def run(shoal, kernel, line):
    return shoal("run", shoal.glsl(*kernel), *line.split())


def run_error(shoal, kernel, line, **options):
    return shoal.error("run", shoal.glsl(*kernel), *line.split(), **options)


@pytest.mark.parametrize(
    ("grid", "expected"),
    [("--threads 5", 8), ("--groups 2,3", 24), ("--threads 4,2,2", 16), ("--threads 4,0", 0)],
)
def test_the_grid_is_whole_groups(shoal, grid, expected):
    kernel = ("buffer B { uint count; };", "atomicAdd(count, 1u);")
    assert run(shoal, kernel, f"{grid} count=0 --print count") == f"{expected}\n"


def test_numbers_are_packed_with_padding_and_printed_without(shoal):
    kernel = (
        "layout(std140) uniform U { float w[3]; mat3 m; bool on; int shift; };"
        "buffer B { vec3 v[]; };",
        "if (on) v[i] = m * v[i] * (w[0] + w[1] + w[2]) + shift;",
    )
    line = "--threads 2 w=1,2,3 m=0,1,0,0,0,1,1,0,0 on=true shift=-1 v=1,2,3,4,5,6 --print v"
    assert run(shoal, kernel, line + " --out v=v.npy --out v=v.bin") == "17 5 11\n35 23 29\n"
    assert np.load("v.npy").tolist() == [[17, 5, 11], [35, 23, 29]]
    assert np.fromfile("v.bin", "f4").tolist() == [17, 5, 11, 0, 35, 23, 29, 0]


def test_row_major_matrices_are_given_column_by_column(shoal):
    kernel = ("layout(row_major) buffer B { mat2 m; float corner; };", "corner = m[1][0];")
    np.save("m.npy", np.array([[1, 2], [3, 4]], "f4"))
    line = "--threads 1 m=m.npy corner=0 --print corner --print m"
    assert run(shoal, kernel, line) == "3\n1 2 3 4\n"


PARTS = (
    "struct Range { float low, high; };"
    "buffer Data { uint count; Range range; uint spare; float x[]; } data;",
    "if (i < data.count) data.x[i] = data.range.low + data.range.high;",
)


@pytest.mark.parametrize(
    "given",
    [
        "count=2 range=1,2 x=zeros:3",
        "data.x=0,0,0 range.high=2 data.range.low=1 Data.count=2",
        "Data=2,1,2,0,0,0,0",
    ],
)
def test_a_block_is_given_whole_or_in_parts(shoal, given):
    printed = run(shoal, PARTS, f"--threads 3 {given} --print x --print data")
    assert printed == "3 3 0\n2 1 2 0 3 3 0\n"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("range=1,2 x=0", "uses 'data.count'"),
        ("count=1 range.low=1 x=0", "uses 'data.range.high'"),
        ("count=1 range=1,2", "uses 'data.x'"),
        ("", "data"),
        ("data=zeros:1 count=1", "given twice"),
        ("cuont=1", "'cuont'"),
        ("count=1.5", "not an integer"),
        ("count=-1", "out of range for u32"),
        ("count=4294967296", "out of range for u32"),
        ("x=1e39", "out of range for f32"),
        ("x=1,,2", "not a number"),
        ("x=data.csv", "FILE.npy"),
        ("range=1,2,3", "takes 2 numbers"),
        ("range=zeros:3", "wrong size"),
        ("x=zeros:many", "count of elements"),
        ("x=zeros:9223372036854775808", "too large"),
        ("data=zeros:1 --print y", "'y'"),
    ],
)
def test_wrong_arguments_are_explained(shoal, given, message):
    assert message in run_error(shoal, PARTS, f"--threads 1 {given}")


def test_an_ambiguous_name_lists_the_choices(shoal):
    kernel = ("buffer A { uint x; } a; buffer B { uint x; } b;", "b.x = a.x;")
    errors = run_error(shoal, kernel, "--threads 1 x=1")
    assert "'a.x'" in errors
    assert "'b.x'" in errors


def test_only_storage_that_is_given_can_be_read_back(shoal):
    kernel = ("buffer A { uint x; }; buffer B { uint unused; }; uniform uint k;", "x = k;")
    assert "storage" in run_error(shoal, kernel, "--threads 1 x=0 k=1 --print k")
    assert "not given" in run_error(shoal, kernel, "--threads 1 x=0 k=1 --print unused")


def test_buffer_references_are_refused(shoal):
    kernel = (
        "#extension GL_EXT_buffer_reference : require\n"
        "layout(buffer_reference) buffer R { uint x; }; layout(push_constant) uniform P { R r; };",
        "r.x = 1u;",
    )
    assert "buffer reference" in run_error(shoal, kernel, "--threads 1 r=4096")


def test_the_edges_of_each_type_survive_as_text(shoal):
    values = {
        "int8_t a": "-128 127",
        "uint b": "0 4294967295",
        "int64_t c": "-9223372036854775808 9223372036854775807",
        "uint64_t d": "18446744073709551615",
        "float16_t e": "65504 6e-08 0.1 -inf",
        "float f": "0.1 -0 1e-09 16777216 3.4028235e+38 nan inf",
        "double g": "0.1 0.30000000000000004 1e+300",
    }
    members = "".join(f"{name}[{len(text.split())}];" for name, text in values.items())
    line = "".join(f" {n[-1]}={t.replace(' ', ',')} --print {n[-1]}" for n, t in values.items())
    printed = run(shoal, (f"buffer B {{ {members} }};",), "--threads 1" + line)
    assert printed.replace("5.96e-08", "6e-08").splitlines() == list(values.values())


def test_halves_round_and_print_as_numpy_reads_them(shoal):
    kernel = ("buffer B { float16_t x[]; };",)
    numbers = np.random.default_rng(1).normal(size=2000) * 10.0 ** np.linspace(-9, 4, 2000)
    line = f"--threads 1 x={','.join(map(str, numbers))} --out x=x.npy --print x"
    printed = np.array(run(shoal, kernel, line).split(), float)
    assert np.array_equal(np.load("x.npy"), numbers.astype("f2"))
    assert np.array_equal(printed.astype("f2"), numbers.astype("f2"))


def test_narrowing_computes_doubles_in_single_precision(shoal):
    kernel = ("buffer B { double x[]; };", "x[i] += 1.0;")
    assert run(shoal, kernel, "--threads 2 x=1e-10,2 --print x") == "1.0000000001 3\n"
    assert run(shoal, kernel, "--threads 2 x=1e-10,2 --print x --narrow-f64") == "1 3\n"


def test_raw_files_hold_the_padding(shoal):
    kernel = ("buffer B { vec3 v[]; };", "v[i] += 1.0;")
    np.arange(8, dtype="f4").tofile("v.bin")
    assert run(shoal, kernel, "--threads 2 v=v.bin --print v") == "1 2 3\n5 6 7\n"
    np.arange(6, dtype="f4").tofile("v.bin")
    assert "padding" in run_error(shoal, kernel, "--threads 2 v=v.bin")


def test_a_raw_block_with_a_wide_vector_may_be_padded_to_32_bytes(shoal):
    kernel = ("buffer B { dvec4 v; double x; };", "x += v.w;")
    np.arange(8, dtype="f8").tofile("b.bin")
    assert run(shoal, kernel, "--threads 1 B=b.bin --print x") == "7\n"
    np.arange(9, dtype="f8").tofile("b.bin")
    assert "takes 40 bytes" in run_error(shoal, kernel, "--threads 1 B=b.bin")


def test_a_file_is_updated_through_a_link_and_keeps_its_mode(shoal):
    np.save("x.npy", np.ones((2, 2), "f4"))
    Path("x.npy").chmod(0o640)
    Path("link.npy").symlink_to("x.npy")
    run(shoal, DOUBLE, "--threads 4 x=x.npy --out Data=link.npy")
    assert np.load("x.npy").tolist() == [[2, 2], [2, 2]]
    assert Path("x.npy").stat().st_mode & 0o777 == 0o640


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("x=1 --out x=absent/b.npy", "absent/b.npy: error: cannot write"),
        ("x=1 --out x=./old.npy", "two outputs"),
        ("x=zeros:1000000", "old.npy: error: cannot write"),
    ],
)
def test_a_failed_run_changes_no_file(shoal, rest, message):
    Path("old.npy").write_text("old")
    line = f"--threads 1 --out x=old.npy {rest}"
    assert message in run_error(shoal, DOUBLE, line, preexec_fn=limit_file_size)
    assert Path("old.npy").read_text() == "old"
    assert sorted(os.listdir()) == ["k.comp", "old.npy"]


def test_watch_runs_again_after_each_change_and_outlives_errors(shoal):
    def save(text):
        Path("draft").write_text(text)
        Path("draft").replace("step.glsl")

    def next_report():
        lines = []
        while "watching" not in (line := watcher.stdout.readline()):
            assert line, lines
            lines.append(line)
        return "".join(lines)

    save("const uint STEP = 1u;")
    kernel = shoal.glsl('#include "step.glsl"\nbuffer B { uint x[]; };', "x[i] += STEP;")
    line = [shoal.program, "run", kernel, "--threads", "1", "x=10", "--print", "x", "--watch"]
    watcher = subprocess.Popen(
        ["timeout", "60", *line], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    try:
        assert next_report().endswith("11\n")
        save("const uint STEP = ;")
        assert "step.glsl:1:" in next_report()
        save("const uint STEP = 5u;")
        assert next_report() == "15\n"
    finally:
        watcher.terminate()
        watcher.communicate()


def test_kernel_printf_comes_a_line_each_before_the_results(shoal):
    kernel = (
        "#extension GL_EXT_debug_printf : require\nbuffer B { uint n; };",
        'if (i == 0) { debugPrintfEXT("n is %u", n++); debugPrintfEXT("%v2g\\n", vec2(n, 0.5)); }',
    )
    assert run(shoal, kernel, "--threads 1 n=6 --print n") == "n is 6\n7, 0.5\n7\n"


def test_printf_messages_that_do_not_fit_are_counted(shoal):
    kernel = shoal.glsl(
        "#extension GL_EXT_debug_printf : require",
        'uvec4 z = uvec4(0); debugPrintfEXT("' + "%.0v4u" * 16 + '"' + ", z" * 16 + ");",
    )
    printed, errors = shoal.call(0, ["run", kernel, "--threads", 65000])
    fitted = (16 << 20) // (4 * 65)
    assert printed.count("\n") == fitted
    assert f"warning: {65000 - fitted} more printf messages did not fit" in errors


def test_an_element_of_a_runtime_array_is_refused_with_the_reason(shoal):
    kernel = shoal.glsl("struct P { uint id; }; buffer B { P p[]; };", "p[i].id = i;")
    errors = shoal.error("run", kernel, "--threads", 2, "p=zeros:2", "--print", "p[1].id")
    assert "'p' is an array of no fixed length" in errors


def test_repeats_are_timed_and_traced(shoal):
    kernel = shoal.glsl(*DOUBLE, name='say "\u00e9".comp')
    line = "--threads 2 x=1,2 --print x --repeat 5 --trace t.json"
    printed, table = shoal.call(0, ["run", kernel, *line.split()])
    assert printed.split() == ["32", "64"]
    assert table.splitlines()[1].split()[0] == "5"

    events = [e for e in json.loads(Path("t.json").read_bytes())["traceEvents"] if e["ph"] == "X"]
    runs = [e for e in events if e["name"] == kernel]
    (compiled,) = (e for e in events if e["name"] == f"compile {kernel}")
    assert len(runs) == 5
    assert all(e["ts"] >= compiled["ts"] + compiled["dur"] for e in runs)
    assert "above 0" in run_error(shoal, DOUBLE, "--threads 1 x=1 --repeat 0", status=2)
