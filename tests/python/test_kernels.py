import numpy as np
import pytest
import shoal
from numpy.testing import assert_array_equal

PARTICLES = """
struct Particle { at: vec3f, id: u32, speed: vec2f }
struct Params { shift: vec3f, turn: mat2x2f, step: u32 }
@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(1) var<uniform> params: Params;
@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) at: vec3u) {
    particles[at.x].at += params.shift;
    particles[at.x].id += params.step;
    particles[at.x].speed = params.turn * particles[at.x].speed;
}"""


def test_each_form_of_grid_runs_its_threads(add):
    data = shoal.zeros(6, np.uint32)
    add(data, data=data, k=1)
    add(5, data=data, k=np.uint8(1))
    add(threads=(4, 1), data=data, k=1)
    add(groups=3, data=data, k=1)
    add(groups=shoal.array([2, 1, 1], np.uint32), data=data, k=1)
    add(data.counted(shoal.array([1], np.uint32)), data=data, k=1)
    add((6, 0), data=data, k=1)
    assert list(data) == [6, 5, 4, 3, 2, 1]


def test_a_numpy_array_that_is_written_changes_in_place(add):
    data = np.arange(3, dtype=np.uint32)
    add(3, data=data, k=10)
    assert list(data) == [10, 11, 12]
    with pytest.raises(ValueError, match="contiguous"):
        add(2, data=data[::2], k=1)


def test_structured_dtypes_follow_the_layout():
    move = shoal.Kernel(PARTICLES)
    particle = move.dtype("particles")
    assert [particle.fields[name][1] for name in ("at", "id", "speed")] == [0, 12, 16]
    assert particle.itemsize == 32
    host = np.zeros(3, particle)
    host["speed"] = (1, 2)
    particles = shoal.array(host)

    move(3, particles=particles, shift=(1, 2, 3), turn=[[0, 1], [-1, 0]], step=1)
    params = np.zeros((), move.dtype("params"))
    params["shift"], params["turn"], params["step"] = 1, np.eye(2), 10
    move(3, particles=particles, params=params)
    last = particles[2]
    assert (list(last["at"]), last["id"], list(last["speed"])) == ([2, 3, 4], 11, [-2, 1])

    packed = np.zeros(4, [("at", "f4", 3), ("id", "u4"), ("speed", "f4", 2)])
    with pytest.raises(TypeError, match="padding"):
        move(4, particles=packed, params=params)


def test_rows_without_a_vec3s_padding_are_refused(glsl):
    kernel = glsl("layout(binding = 0) buffer B { vec3 points[]; };", "points[i] += 1;")
    points = shoal.zeros(2, kernel.dtype("points"))
    kernel(2, points=points)
    assert_array_equal(points.read()[:, :3], np.ones((2, 3)))
    with pytest.raises(TypeError, match="padding"):
        kernel(4, points=shoal.zeros((4, 3)))


def test_rows_that_would_split_a_vec4_are_refused(glsl):
    kernel = glsl("layout(binding = 0) buffer B { vec4 points[]; };", "points[i] += 1;")
    for shape in (12, (3, 4), (1, 12), (3, 2, 2)):
        kernel(3, points=shoal.zeros(shape))
    with pytest.raises(TypeError, match=r"given \(4, 3\)"):
        kernel(4, points=shoal.zeros((4, 3)))


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"k": 1.0}, TypeError, "float64"),
        ({"k": -1}, OverflowError, "-1 does not fit in u32"),
        ({"k": (1, 2)}, shoal.InvalidError, "given 2"),
        ({"k": None}, TypeError, "objects"),
        ({"kk": 1}, shoal.InvalidError, "no parameter is named 'kk'"),
        ({}, shoal.InvalidError, "not given"),
        ({"k": 1, "groups": 1}, TypeError, "either"),
    ],
)
def test_wrong_arguments_are_refused_and_run_nothing(add, arguments, error, words):
    data = shoal.zeros(1, np.uint32)
    with pytest.raises(error, match=words):
        add(1, data=data, **arguments)
    assert data.item() == 0


def test_a_kernels_own_name_hides_an_option(glsl):
    kernel = glsl("layout(binding = 0) buffer B { uint label[]; };", "label[i] = 7;")
    label = shoal.zeros(1, np.uint32)
    kernel(1, label=label)
    assert int(label) == 7


def test_a_file_compiles_with_its_options(tmp_path):
    (tmp_path / "one.glsl").write_text("const float one = 1;")
    path = tmp_path / "señal.comp"
    path.write_text(
        '#version 450\n#include <one.glsl>\n#include "two"\nlayout(local_size_x = 2) in;\n'
        "layout(constant_id = 0) const float c = 0; layout(constant_id = 1) const uint d = 0;\n"
        "layout(binding = 3) buffer Out { float sum; };\n"
        "void main() { sum = one + two + FOUR + c + d; }"
    )
    kernel = shoal.Kernel(
        path,
        include_paths=[tmp_path],
        snippets={"two": "const float two = 2;"},
        defines={"FOUR": 4},
        constants={"c": 0.5, 1: 8},
    )
    total = shoal.zeros(1)
    kernel(1, sum=total)
    assert float(total) == 15.5
    assert kernel.group_size == (2, 1, 1)
    assert kernel.bindings[0][:5] == ("Out", "storage", "write", 0, 3)
    with pytest.raises(shoal.FileError, match="missing"):
        shoal.Kernel(path=str(tmp_path / "missing.wgsl"))


def test_a_compile_error_has_its_diagnostics():
    with pytest.raises(shoal.CompileError, match="bad:2:13: error") as raised:
        shoal.Kernel("@compute @workgroup_size(1) fn main() {\n    let x = nope;\n}", label="bad")
    (diagnostic,) = raised.value.diagnostics
    assert diagnostic[:4] == ("error", "bad", 2, 13)
    assert "nope" in diagnostic.message


def test_printf_goes_to_standard_output_or_the_printer(glsl, capsys):
    device = shoal.Device()
    extension = "#extension GL_EXT_debug_printf : enable"
    kernel = glsl(extension, r'debugPrintfEXT("n=%d\n", 4);', device=device)
    kernel(1)
    device.finish()
    messages = []
    device.printer = messages.append
    kernel(2)
    shoal.zeros(1, device=device).read()
    assert (capsys.readouterr().out, messages) == ("n=4\n", ["n=4", "n=4"])


def test_devices_are_listed_chosen_and_kept_apart(add):
    info = shoal.default_device().info
    assert info.name in [each.name for each in shoal.devices()]
    other = shoal.Device(f"{info.backend}:{info.index}")
    assert other.info.limits["group_threads"] >= 128
    with pytest.raises(shoal.InvalidError, match="another device"):
        add(1, data=shoal.zeros(1, np.uint32, device=other), k=1)
    with pytest.raises(shoal.NoDeviceError):
        shoal.Device(f"{info.backend}:no such card")


def test_one_folder_is_not_taken_for_a_list_of_its_letters(tmp_path):
    with pytest.raises(TypeError, match="list of folders"):
        shoal.Kernel("void main() {}", include_paths=str(tmp_path))
