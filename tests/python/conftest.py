import numpy as np
import pytest
import shoal


@pytest.fixture(params=["numpy", "device"])
def put(request):
    """Makes an algorithm's input, on each side in turn."""
    return np.array if request.param == "numpy" else shoal.array


@pytest.fixture
def glsl():
    """Compiles a kernel, in which `i` is the thread's index."""

    def compile(declarations, body, **options):
        return shoal.Kernel(
            f"#version 450\nlayout(local_size_x = 1) in;\n{declarations}\n"
            f"void main() {{ uint i = gl_GlobalInvocationID.x; {body} }}\n",
            **options,
        )

    return compile


@pytest.fixture
def add(glsl):
    return glsl(
        "layout(binding = 0) buffer Data { uint data[]; };"
        "layout(push_constant) uniform Push { uint k; };",
        "data[i] += k;",
        label="add",
    )
