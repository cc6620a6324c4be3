from pathlib import Path

import numpy as np
import pytest


@pytest.fixture(autouse=True, params=["on a device", "on the host"])
def place(request, monkeypatch):
    if request.param == "on the host":
        monkeypatch.delenv("SHOAL_DEVICE", raising=False)


def save_random(dtype, shape=(50, 101)):
    """Whole numbers, so that float sums are exact, with many repeats."""
    low = 0 if "u" in dtype else -500
    array = np.random.default_rng(7).integers(low, 1000, shape).astype(dtype, order="F")
    np.save("in.npy", array)
    return array.ravel()


@pytest.mark.parametrize(
    ("dtype", "op"),
    [("u4", "sum"), (">i4", "min"), ("f4", "sum"), ("u8", "max"), ("i8", "sum"), (">f8", "min")],
)
def test_reduce_prints_the_value(shoal, dtype, op):
    array = save_random(dtype)
    assert shoal("reduce", "--op", op, "in.npy") == f"{int(getattr(array, op)())}\n"


def test_reduce_of_nothing_is_the_identity(shoal):
    np.save("in.npy", np.zeros(0, "u4"))
    assert shoal("reduce", "--op", "min", "in.npy") == "4294967295\n"


def test_reduce_reads_a_pipe(shoal):
    np.save("in.npy", np.ones(100_000, "u4"))
    contents = Path("in.npy").read_bytes()
    assert shoal("reduce", "--op", "sum", "/dev/stdin", input=contents) == "100000\n"


def test_elements_need_not_be_aligned_in_the_file(shoal):
    header = b"{'descr': '<u8', 'fortran_order': False, 'shape': (3,)}\n"
    start = b"\x93NUMPY\x01\x00" + len(header).to_bytes(2, "little") + header
    assert len(start) % 8
    Path("in.npy").write_bytes(start + np.array([3, 1, 2], "<u8").tobytes())
    shoal("sort", "in.npy", "-o", "out.npy")
    assert list(np.load("out.npy")) == [1, 2, 3]


def test_scan_is_inclusive_unless_asked(shoal):
    array = save_random("i4")
    shoal("scan", "in.npy", "-o", "inclusive.npy")
    shoal("scan", "--exclusive", "in.npy", "-o", "in.npy")
    assert np.load("inclusive.npy").dtype == "i4"
    assert np.array_equal(np.load("inclusive.npy"), array.cumsum())
    assert np.array_equal(np.load("in.npy"), array.cumsum() - array)


def test_sort_ascends(shoal):
    array = save_random("f8")
    shoal("sort", "in.npy", "-o", "out.npy")
    assert np.array_equal(np.load("out.npy"), np.sort(array))


def test_descending_sort_gives_stable_indices(shoal):
    array = save_random("i4")
    shoal("sort", "--descending", "in.npy", "-o", "out.npy", "--indices", "order.npy")
    order = np.argsort(-array, kind="stable")
    assert np.array_equal(np.load("order.npy"), order)
    assert np.array_equal(np.load("out.npy"), array[order])


def test_sort_of_nothing_writes_empty_files(shoal):
    np.save("in.npy", np.zeros(0, "f4"))
    shoal("sort", "in.npy", "-o", "out.npy", "--indices", "order.npy")
    assert np.load("out.npy").shape == np.load("order.npy").shape == (0,)
