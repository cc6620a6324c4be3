"""Reading .npy files, as NumPy writes them and otherwise."""

from pathlib import Path

import numpy as np
import pytest

GLSL_TYPES = {
    "u1": "uint8_t",
    "i2": "int16_t",
    "f2": "float16_t",
    "u4": "uint",
    "f4": "float",
    "i8": "int64_t",
    "f8": "double",
}


def pass_through(shoal, declaration, path="in.npy", **options):
    """What a kernel that does nothing leaves in `x`."""
    kernel = shoal.glsl(declaration)
    shoal("run", kernel, "--threads", 1, f"x={path}", "--out", "x=out.npy", **options)
    return np.load("out.npy")


@pytest.mark.parametrize(
    ("dtype", "order", "version", "shape"),
    [
        ("<f4", "C", 1, (7,)),
        (">f4", "F", 1, (37, 70)),
        ("<u4", "F", 2, (2, 3, 4, 5)),
        (">u4", "C", 3, (3, 4)),
        (">f8", "F", 3, (5, 1, 3)),
        (">i8", "C", 2, ()),
        (">i2", "F", 1, (4, 3)),
        (">f2", "C", 1, (6,)),
        ("|u1", "F", 1, (4, 5)),
        ("<f4", "F", 1, (0, 3)),
    ],
)
def test_every_form_gives_the_same_values(shoal, dtype, order, version, shape):
    array = np.arange(1, np.prod(shape) + 1).reshape(shape).astype(dtype, order=order)
    with open("in.npy", "wb") as file:
        np.lib.format.write_array(file, array, version=(version, 0))
    got = pass_through(shoal, f"buffer B {{ {GLSL_TYPES[dtype[1:]]} x[]; }};")
    assert got.dtype == np.dtype(dtype[1:])
    assert got.shape == shape
    assert np.array_equal(got, array)


PARTICLES = "struct P { vec3 at; uint id; double mass; }; buffer B { P x[]; };"


@pytest.mark.parametrize("aligned", [False, True])
def test_structured_arrays_fill_mixed_structs(shoal, aligned):
    dtype = np.dtype([("où", ">f4", 3), ("id", "<u4"), ("mass", ">f8")], align=aligned)
    padded = np.dtype({"names": dtype.names, "formats": [dtype[i] for i in range(3)],
                       "offsets": [0, 16, 24], "itemsize": 40})  # fmt: skip
    np.save(
        "in.npy", np.array([((1, 2, 3), 4, 5), ((6, 7, 8), 9, 0.1)], padded if aligned else dtype)
    )
    got = pass_through(shoal, PARTICLES)
    assert got["at"].tolist() == [[1, 2, 3], [6, 7, 8]]
    assert got["id"].tolist() == [4, 9]
    assert got["mass"].tolist() == [5, 0.1]


def test_the_titles_of_fields_are_passed_over(shoal):
    fields = [(("Place", "at"), "<f4", 3), ("id", "<u4"), (("Mass, in kg", "mass"), "<f8")]
    np.save("in.npy", np.array([((1, 2, 3), 4, 5)], fields))
    assert pass_through(shoal, PARTICLES)[["id", "mass"]].tolist() == [(4, 5)]

    np.save("in.npy", np.zeros(1, [((7, "id"), "<u4")]))
    kernel = shoal.glsl("buffer B { uint x[]; };")
    assert "title that is not text" in shoal.error("run", kernel, "--threads", 1, "x=in.npy")


def test_a_block_of_mixed_types_is_read_back_as_written(shoal):
    kernel = shoal.glsl("struct P { float a; int b; }; buffer B { uint n; P p[]; } x;")
    shoal("run", kernel, "--threads", 1, "x=2,0.5,-1,1.5,-2", "--out", "x=b.npy")
    assert np.load("b.npy")["p"].tolist() == [(0.5, -1), (1.5, -2)]
    assert shoal("run", kernel, "--threads", 1, "x=b.npy", "--print", "x") == "2 0.5 -1 1.5 -2\n"


@pytest.mark.parametrize(
    ("declaration", "array", "words"),
    [
        ("buffer B { float x[]; };", np.zeros(3), ["float64", "f32", "astype('float32')"]),
        ("buffer B { uint x[]; };", np.zeros(3, "i4"), ["int32", "u32"]),
        ("buffer B { float x[4]; };", np.zeros(3, "f4"), ["takes 4 numbers", "given 3"]),
        ("buffer B { vec3 x[]; };", np.zeros(4, "f4"), ["3 numbers for each element"]),
        ("buffer B { vec3 x[]; };", np.zeros((3, 4), "f4"), ["(3, 4)", "padding"]),
        (PARTICLES, np.zeros((2, 5), "f4"), ["takes u32", "structured"]),
        (PARTICLES, np.zeros(2, [("id", "u4"), ("at", "3f4"), ("mass", "f8")]), ["order", "'id'"]),
    ],
)
def test_an_array_that_does_not_suit_the_kernel_is_refused(shoal, declaration, array, words):
    np.save("in.npy", array)
    errors = shoal.error("run", shoal.glsl(declaration), "--threads", 1, "x=in.npy")
    for word in ["in.npy: error: ", *words]:
        assert word in errors


def reduce_error(shoal, contents):
    Path("in.npy").write_bytes(contents)
    errors = shoal.error("reduce", "--op", "sum", "in.npy")
    assert errors.startswith("in.npy: error: ")
    return errors


def saved(array):
    np.save("saved.npy", array)
    return Path("saved.npy").read_bytes()


def with_header(text):
    return b"\x93NUMPY\x02\x00" + len(text).to_bytes(4, "little") + text.encode()


@pytest.mark.parametrize("length", [3, 9, 60, 128, 139])
def test_a_cut_file_is_called_truncated(shoal, length):
    assert "truncated" in reduce_error(shoal, saved(np.ones(3, "f4"))[:length])


@pytest.mark.parametrize(
    ("array", "word"),
    [
        (np.ones(2, bool), "bool"),
        (np.ones(2, complex), "complex"),
        (np.array(["a"]), "text"),
        (np.array([{}]), "objects"),
        (np.ones(2, "u1"), "uint8"),
        (np.ones(2, "f4,f4"), "structured"),
    ],
)
def test_other_element_types_are_named(shoal, array, word):
    assert word in reduce_error(shoal, saved(array))


def test_other_files_are_told_apart(shoal):
    good = saved(np.ones(3, "f4"))
    np.savez("archive.npz", np.ones(3))
    assert "empty" in reduce_error(shoal, b"")
    assert "not a .npy file" in reduce_error(shoal, b"1,2,3\n")
    assert ".npz" in reduce_error(shoal, Path("archive.npz").read_bytes())
    assert "too long" in reduce_error(shoal, good + good)
    assert "version 4.0" in reduce_error(shoal, good[:6] + b"\x04" + good[7:])
    assert "No such file" in shoal.error("reduce", "--op", "sum", "absent.npy")
    assert "directory" in shoal.error("reduce", "--op", "sum", ".")


@pytest.mark.parametrize(
    ("descr", "shape", "word"),
    [
        ("'<f4'", f"({2**62}, 4)", "too large"),
        ("'<f4'", "(-1,)", "damaged"),
        ("'<f4", "(1,)", "damaged"),
        ("[('a', " * 1000, "(1,)", "nested"),
        (f"[('a', [('b', '<f4'), ('c', '<u4')], ({2**40},))]", "(1,)", "fields"),
        (f"[('a', '<f4', ({2**63},))]", "(0,)", "records are too large"),
        ("'<f4,<f4'", "(0,)", "damaged"),
    ],
    ids=["huge", "negative", "unclosed", "deep", "wide", "vast", "listed"],
)
def test_wrong_headers_are_refused(shoal, descr, shape, word):
    header = f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}"
    assert word in reduce_error(shoal, with_header(header))


def test_headers_from_other_writers_are_read(shoal):
    header = with_header('{"shape": (2L,), "fortran_order":False,"descr": "<u4"}\n')
    Path("é x=1.NPY").write_bytes(header + np.array([5, 6], "<u4").tobytes())
    assert pass_through(shoal, "buffer B { uint x[]; };", "é x=1.NPY").tolist() == [5, 6]


def test_empty_padding_is_no_field(shoal):
    fields = "[('a', [('', '|V0'), ('b', '<u4')], (100000,))]"
    header = with_header(f"{{'descr': {fields}, 'fortran_order': False, 'shape': (1,)}}")
    Path("in.npy").write_bytes(header + np.arange(100000, dtype="<u4").tobytes())
    got = pass_through(shoal, "struct S { uint a[100000]; }; buffer B { S x[]; };")
    assert np.array_equal(got.ravel(), np.arange(100000))
