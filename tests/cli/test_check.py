import json
import os
from pathlib import Path

import pytest

INTERFACE = """
layout(set = 1, binding = 2) buffer Points { uint count; vec3 points[]; };
layout(push_constant) uniform Params { mat3 turn; } params;
layout(constant_id = 7) const float gain = 0.5;
"""
BODY = "points[i] = params.turn * vec3(count) * gain;"


def test_text_shows_the_interface(shoal):
    text = shoal("check", shoal.glsl(INTERFACE, BODY))
    assert "workgroup: 4 x 1 x 1" in text
    assert "constant gain: f32 = 0.5\n" in text
    assert "storage Points: set 1, binding 2, read_write\n" in text
    assert "16    points: array<vec3<f32>>, stride 16\n" in text


def test_json_shows_the_interface_and_needs_no_device(shoal):
    env = {**os.environ, "SHOAL_DEVICE": "vulkan:99"}
    kernel = json.loads(shoal("check", shoal.glsl(INTERFACE, BODY), "--json", env=env))
    assert kernel["ok"]
    assert kernel["workgroup_size"] == [4, 1, 1]
    assert kernel["constants"] == [{"name": "gain", "id": 7, "type": "f32", "value": 0.5}]
    storage, push = kernel["bindings"]
    assert (storage["block"], storage["set"], storage["binding"]) == ("Points", 1, 2)
    points = storage["layout"]["members"][1]
    assert (points["offset"], points["stride"], points["element"]["size"]) == (16, 16, 12)
    assert (push["name"], push["kind"], push["access"]) == ("params", "push", "read")


def test_error_names_the_included_file_with_a_caret(shoal):
    Path("lib").mkdir()
    Path("lib/bad.glsl").write_text("// fine\nfloat f() { return missing; }\n")
    errors = shoal.error("check", shoal.glsl('#include "bad.glsl"'), "-I", "lib")
    place, source, caret = errors.splitlines()[:3]
    assert place.startswith("lib/bad.glsl:2:20: error: ")
    assert source[caret.index("^") :].startswith("missing")


@pytest.mark.parametrize(
    ("name", "shown"), [('a "b" é\\.comp', 'a "b" é\\.comp'), (os.fsdecode(b"\xe9.comp"), "?.comp")]
)
def test_failure_is_json_whatever_the_file_is_called(shoal, name, shown):
    printed, _ = shoal.call(1, ["check", shoal.glsl("", "oops;", name), "--json"])
    report = json.loads(printed)
    assert not report["ok"]
    first = report["diagnostics"][0]
    assert (first["severity"], first["file"], first["line"]) == ("error", shown, 5)


def test_missing_kernel_is_named(shoal):
    printed, errors = shoal.call(1, ["check", "absent.comp", "--json"])
    assert "absent.comp" in errors
    assert "absent.comp" in json.loads(printed)["diagnostics"][0]["message"]


def test_portable_refuses_optional_features(shoal):
    kernel = shoal.glsl("buffer B { double x[]; };", "x[i] *= 2.0;")
    assert "needs: f64" in shoal("check", kernel)
    assert "f64" in shoal.error("check", kernel, "--portable")


CONSTANTS = """
layout(constant_id = 0) const float f = 0;
layout(constant_id = 1) const double d = 0;
layout(constant_id = 2) const uint u = 0;
layout(constant_id = 3) const bool b = false;
buffer B { double x[]; };
"""


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("f=2", "f: f32 = 2"),
        ("f=1e-9", "f: f32 = 1e-09"),
        ("f=-inf", "f: f32 = -inf"),
        ("d=0.1", "d: f64 = 0.1"),
        ("2=4294967295", "u: u32 = 4294967295"),
        ("b=1", "b: bool = true"),
    ],
)
def test_constants_take_the_declared_type(shoal, given, shown):
    kernel = shoal.glsl(CONSTANTS, "x[u] = b ? f : d;")
    assert f"constant {shown}\n" in shoal("check", kernel, "--const", given)


@pytest.mark.parametrize(
    ("given", "message"), [("u=-1", "out of range"), ("u=1.5", "not an integer"), ("v=1", "v")]
)
def test_wrong_constants_are_refused(shoal, given, message):
    kernel = shoal.glsl(CONSTANTS, "x[u] = b ? f : d;")
    assert message in shoal.error("check", kernel, "--const", given)
    printed, _ = shoal.call(1, ["check", kernel, "--const", given, "--json"])
    assert message in json.loads(printed)["diagnostics"][0]["message"]


def test_compiled_spirv_runs_with_its_defines(shoal):
    kernel = shoal.glsl("buffer B { uint x[]; };", "x[i] += STEP + ONE;")
    shoal("compile", kernel, "-D", "STEP=10", "-DONE", "-o", "k.spv")
    assert Path("k.spv").read_bytes()[:4] == b"\x03\x02\x23\x07"
    assert shoal("run", "k.spv", "--threads", 2, "x=1,2", "--print", "x") == "12 13\n"


@pytest.mark.parametrize(("target", "version"), [("glsl", "430"), ("essl", "310 es")])
def test_compiled_glsl_runs(shoal, target, version):
    kernel = shoal.glsl("layout(binding = 0) buffer B { uint x[]; };", "x[i] *= 3u;")
    shoal("compile", kernel, "--to", target, "-o", "out.comp")
    assert Path("out.comp").read_text().startswith(f"#version {version}\n")
    assert shoal("run", "out.comp", "--threads", 2, "B=1,2", "--print", "B") == "3 6\n"


def test_compile_keeps_its_source_and_writes_nothing_on_failure(shoal):
    source = Path(shoal.glsl("")).read_text()
    assert "source" in shoal.error("compile", "k.comp", "-o", "./k.comp")
    assert Path("k.comp").read_text() == source
    shoal.error("compile", shoal.glsl("", "oops;"), "-o", "k.spv")
    assert os.listdir() == ["k.comp"]


WGSL = """
override step: u32;
override gain: f32;
@group(0) @binding(0) var<storage, read_write> x: array<f32>;
@compute @workgroup_size(1) fn add() { x[0] += f32(step) * gain; }
@compute @workgroup_size(1) fn clear() { x[0] = 0; }
"""


def test_wgsl_takes_an_entry_point_and_overrides_without_defaults(shoal):
    Path("kernel.txt").write_text(WGSL)
    line = ("run", "kernel.txt", "--lang", "wgsl", "--groups", 1, "x=1", "--print", "x")
    assert shoal(*line, "--entry", "add", "--const", "step=3", "--const", "gain=2") == "7\n"
    inexact = ("--const", "step=3", "--const", "gain=16777217")
    assert "exactly" in shoal.error(*line, "--entry", "add", *inexact)
    assert "clear" in shoal.error(*line)


@pytest.mark.parametrize("width", ["f16", "f64"])
def test_a_float_override_without_a_default_takes_its_own_width(shoal, width):
    Path("k.wgsl").write_text(
        f"enable f16; override gain: {width};\n"
        "@group(0) @binding(0) var<storage, read_write> x: f32;\n"
        "@compute @workgroup_size(1) fn main() { x = f32(gain); }"
    )
    assert f"constant gain: {width} = 0.1\n" in shoal("check", "k.wgsl", "--const", "gain=0.1")


def test_a_kernel_from_a_pipe_takes_constants(shoal):
    line = ("check", "/dev/stdin", "--entry", "add", "--const", "step=3", "--const", "gain=0.5")
    assert "constant step: u32 = 3\n" in shoal(*line, input=WGSL.encode())


def test_a_long_row_of_branches_becomes_glsl(shoal):
    Path("k.wgsl").write_text(
        "@group(0) @binding(0) var<storage, read_write> x: u32;\n"
        f"@compute @workgroup_size(1) fn main() {{ {'if x > 1 { x = 2; }' * 17000} }}"
    )
    shoal("compile", "k.wgsl", "--to", "essl", "-o", "k.essl")
    assert Path("k.essl").read_text().count("if (") >= 17000


def test_glsl_with_too_many_tokens_is_refused(shoal):
    assert "2097152 tokens" in shoal.error("check", shoal.glsl("", "i++;" * 700000))
