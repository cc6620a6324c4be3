"""What holds between the back ends."""

import json
import os
import re
from pathlib import Path

LIBRARIES = {"vulkan": "libvulkan.so.1", "gl": "libEGL.so.1", "gles": "libEGL.so.1"}


def test_each_back_end_loads_only_its_own_api_and_needs_no_display(shoal):
    kernel = shoal.glsl("buffer B { uint v[]; };", "v[i] *= 2;")
    env = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    present = {device["backend"] for device in json.loads(shoal("devices", "--json"))}
    assert present - {"cpu"} == set(os.environ["SHOAL_BACKENDS"].split())
    for backend in present - {"cpu"}:
        line = ("run", kernel, "--device", backend, "--threads", 3, "v=1,2,3", "--print", "v")
        printed, log = shoal.call(0, line, env={**env, "LD_DEBUG": "files"})
        assert printed.split() == ["2", "4", "6"]
        loaded = set(re.findall(r"file=(\S+)", log))
        assert loaded & set(LIBRARIES.values()) == {LIBRARIES[backend]}


def test_glsl_and_essl_are_written_in_opengl_s_own_terms(shoal):
    declarations = (
        "layout(set = 3, binding = 9) buffer B { uint v[]; };"
        "layout(push_constant) uniform P { uint by; };"
    )
    kernel = shoal.glsl(declarations, "v[i] *= by;")
    for target, version in [("glsl", "#version 430\n"), ("essl", "#version 310 es\n")]:
        shoal("compile", kernel, "--to", target, "-o", "out")
        text = Path("out").read_text()
        assert text.startswith(version)
        assert "layout(binding = 0, std430) buffer B" in text
        assert "uniform uvec4 shoal_push[1];" in text
