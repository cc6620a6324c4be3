import numpy as np
import pytest
import shoal
from numpy.testing import assert_array_equal

GRID = np.arange(24, dtype=np.int32).reshape(4, 6)
RECORD = np.dtype([("id", "u4"), ("at", "f4", 3)])


@pytest.mark.parametrize(
    "data",
    [
        *(GRID.astype(code) for code in "u1 i2 f2 u4 f4 i8 f8 ? c8 >i4".split()),  # noqa: SIM905
        GRID.T,
        GRID[::-2, 1::2],
        np.broadcast_to(GRID[0], (3, 6)),
        np.frombuffer(bytes(range(17)), np.uint32, offset=1),
        np.array([(1, (2, 3, 4)), (5, (6, 7, 8))], RECORD),
        np.zeros((0, 3), np.float32),
        np.array(2.5, np.float32),
        np.arange(1 << 19),
    ],
)
def test_an_array_reads_back_as_it_was_given(data):
    read = np.asarray(shoal.array(data))
    assert (read.shape, read.dtype) == (data.shape, data.dtype.newbyteorder("="))
    assert_array_equal(read, data)


@pytest.mark.parametrize(
    "key", [1, -1, np.s_[1:3], np.s_[-2:], np.s_[3:1], np.s_[:99], (2, 3), np.s_[1, 2:], ...]
)
def test_indices_read_and_write_as_in_numpy(key):
    x, expected = shoal.array(GRID), GRID.copy()
    assert np.shape(x[key]) == np.shape(GRID[key])
    assert_array_equal(x[key], GRID[key])
    for value in (-7, -GRID[key], shoal.array((2 * GRID)[key])):
        x[key] = value
        expected[key] = np.asarray(value)
        assert_array_equal(x, expected)


@pytest.mark.parametrize("key", [4, -5, np.s_[::2], np.s_[:, 1], (0, 0, 0), [1], True, None])
def test_an_index_that_is_not_one_run_of_memory_is_refused(key):
    with pytest.raises(IndexError):
        shoal.array(GRID)[key]


@pytest.mark.parametrize(
    ("value", "error"),
    [(-1, OverflowError), (1 << 32, OverflowError), (0.5, TypeError), ([1, 2], ValueError)],
)
def test_a_write_that_would_change_its_value_is_refused(value, error):
    x = shoal.array([1, 2, 3], np.uint32)
    with pytest.raises(error):
        x[:] = value
    assert list(x) == [1, 2, 3]


def test_reshapes_and_views_share_memory_and_a_copy_does_not():
    x = shoal.zeros(6)
    copy = x.copy()
    x.reshape(-1, 3)[1] = 1
    assert list(x.view(np.uint32)) == [0, 0, 0] + [0x3F800000] * 3
    assert x.view(np.uint8).shape == (24,)
    assert list(copy) == [0] * 6
    with pytest.raises(ValueError, match="reshape"):
        x.reshape(4, 2)
    with pytest.raises(ValueError, match="byte order"):
        x.view(">f4")


def test_a_counted_array_has_its_live_length():
    count = shoal.array([2], np.uint32)
    x = shoal.array([5, 6, 7, 8], np.int32).counted(count)
    assert (len(x), x.shape, x.nbytes, x[-1], list(x)) == (2, (2,), 8, 6, [5, 6])
    assert len(x.counted(None)) == 4
    count[0] = 5
    with pytest.raises(shoal.RangeError, match="count 5"):
        x.read()


def test_a_read_fills_only_a_matching_output():
    x, out = shoal.array(GRID), np.empty_like(GRID)
    assert x.read(out) is out
    assert_array_equal(out, GRID)
    for wrong in (out[:2], out.view(np.float32), out.T, np.broadcast_to(out, out.shape)):
        with pytest.raises(ValueError, match="out"):
            x.read(wrong)


@pytest.mark.parametrize("data", [np.array([None]), np.ma.array([1], mask=[True])])
def test_what_is_not_plain_data_is_refused(data):
    with pytest.raises(TypeError):
        shoal.array(data)
    with pytest.raises(TypeError):
        shoal.array(data, data.dtype)


def test_impossible_arrays_are_refused():
    with pytest.raises(shoal.LimitError, match="huge"):
        shoal.empty(1 << 50, label="huge")
    with pytest.raises(OverflowError):
        shoal.empty((1 << 40, 1 << 40))
    with pytest.raises(ValueError, match="negative"):
        shoal.empty(-1)
    with pytest.raises(TypeError):
        shoal.empty(1, object)
