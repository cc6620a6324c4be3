from functools import partial

import numpy as np
import pytest
import shoal
from numpy.testing import assert_array_equal

X = np.random.default_rng(1).integers(-50, 50, 1001).astype(np.int32)
OFFSETS = [3, 10, 10, 500]


def test_a_result_is_on_the_side_of_its_input_which_is_unchanged(put):
    x = put(X)
    result = shoal.sort(x)
    assert type(result) is type(x)
    assert_array_equal(result, np.sort(X))
    assert_array_equal(x, X)
    assert shoal.sort(x, descending=True, out=x) is x
    assert_array_equal(x, np.sort(X)[::-1])


@pytest.mark.parametrize("place", ["cpu", "device"])
@pytest.mark.parametrize(
    "data", [X[::-3], X.astype(">f4"), np.broadcast_to(X, X.shape), X[1:].reshape(10, -1).T, X[:0]]
)
def test_strided_swapped_and_read_only_inputs_sort_in_either_place(data, place):
    shoal.set_place(place)
    try:
        assert_array_equal(shoal.sort(data), np.sort(data, axis=None))
        assert not data.size or shoal.last_place() == place
    finally:
        shoal.set_place("best")


def test_indices_and_values_follow_their_keys(put):
    order = np.argsort(X, kind="stable")
    assert_array_equal(shoal.argsort(put(X)), order)
    keys, values = shoal.sort_pairs(put(X), put(np.arange(len(X), dtype=np.float32)))
    assert_array_equal(keys, X[order])
    assert_array_equal(values, order)
    assert_array_equal(shoal.gather(put(X), order), X[order])


def test_segments_are_sorted_and_summed_by_themselves(put):
    expected = np.concatenate([X[:3], np.sort(X[3:10]), np.sort(X[10:500]), X[500:]])
    assert_array_equal(shoal.sort(put(X), offsets=OFFSETS), expected)
    assert_array_equal(X[np.asarray(shoal.argsort(put(X), offsets=OFFSETS))], expected)
    assert list(shoal.sum(put(X), offsets=OFFSETS)) == [X[3:10].sum(), 0, X[10:500].sum()]


@pytest.mark.parametrize("select", [None, "cpu"])
@pytest.mark.parametrize(("count", "sums"), [(0, []), (1, []), (2, [X[3:10].sum()])])
def test_counted_offsets_give_a_counted_result(select, count, sums):
    put = partial(shoal.array, device=shoal.Device(select))
    offsets = put(OFFSETS, np.uint32).counted(put([count], np.uint32))
    assert list(shoal.sum(put(X), offsets=offsets)) == sums


def test_reductions_give_numbers(put):
    x = put(X)
    assert (shoal.sum(x), shoal.min(x), shoal.max(x)) == (X.sum(), X.min(), X.max())
    assert shoal.reduce(x, "min_max") == (X.min(), X.max())
    assert (shoal.argmin(x), shoal.argmax(x)) == (X.argmin(), X.argmax())
    assert shoal.sum(x, transform="x * x + p0", params=[2]) == (X * X + 2).sum()
    assert shoal.reduce(x, combine="a ^ b", identity=0) == np.bitwise_xor.reduce(X)
    assert shoal.sum(put([2**32 - 1] * 2, np.uint32), dtype=np.uint64) == 2**33 - 2


def test_scans_match_numpy(put):
    assert_array_equal(shoal.scan(put(X)), np.cumsum(X))
    assert_array_equal(shoal.scan(put(X), exclusive=True), np.cumsum(X) - X)
    assert_array_equal(shoal.scan(put(X), "max"), np.maximum.accumulate(X))


@pytest.mark.parametrize("keep", [(">", 9), ("between", 10, 99), "x > 9", X > 9])
def test_each_form_of_test_selects_the_same(put, keep):
    assert_array_equal(shoal.select(put(X), keep), X[X > 9])


def test_selections_give_masks_indices_values_and_the_rest(put):
    x, low = put(X), X < 0
    assert_array_equal(shoal.mask(x, ("<", 0)), low)
    assert_array_equal(shoal.argselect(x, ("<", 0)), np.flatnonzero(low))
    assert_array_equal(shoal.select_pairs(x, put(-X), ("<", 0))[1], -X[low])
    both, count = shoal.partition(x, ("<", 0))
    assert_array_equal(both, np.concatenate([X[low], X[~low]]))
    assert int(count) == low.sum()


def test_runs_and_histograms_count_alike(put):
    distinct, counts = np.unique(X, return_counts=True)
    assert_array_equal(shoal.unique(put(np.sort(X))), distinct)
    values, lengths = shoal.run_length(put(np.sort(X)))
    assert_array_equal(values, distinct)
    assert_array_equal(lengths, counts)
    assert_array_equal(shoal.histogram(put(X), 10, (-50, 50)), np.bincount((X + 50) // 10))
    assert list(shoal.histogram(put([0.1, 0.6, 0.7, 1], np.float32), 2, (0, 1))) == [1, 2]


def test_maps_keep_their_shape(put):
    grid = X[1:].reshape(10, 100)
    halves = shoal.map(put(grid), "x * p0", params=[0.5], dtype=np.float32)
    assert_array_equal(halves, grid / 2)
    assert_array_equal(shoal.zip(put(grid), -grid, "x - y"), 2 * grid)


def test_a_count_passes_through_a_chain_without_a_wait():
    x = shoal.array(X)
    with shoal.Graph() as graph:  # A recording refuses to wait.
        result = shoal.scan(shoal.map(shoal.sort(shoal.select(x, (">", 0))), "2 * x"))
    for data in (X, -X):
        x[:] = data
        graph.replay()
        assert_array_equal(result, np.cumsum(2 * np.sort(data[data > 0])))


def test_an_output_that_is_used_again_loses_its_old_count():
    x = shoal.array(X)
    assert_array_equal(shoal.sort(x, out=shoal.select(x, (">", 0))), np.sort(X))


def test_numpy_arrays_are_sorted_at_once_during_a_recording():
    shoal.set_place("device")
    try:
        with shoal.Graph():
            assert_array_equal(shoal.sort(X), np.sort(X))
    finally:
        shoal.set_place("best")


def test_wrong_operands_are_refused(put):
    with pytest.raises(shoal.InvalidError, match="u8"):
        shoal.sort(put([2, 1], np.uint8))
    with pytest.raises(TypeError, match="numbers, not bool"):
        shoal.sum(put(X > 0))
    with pytest.raises(TypeError, match="float64"):
        shoal.select(put(X), (">", 0.5))
    with pytest.raises(OverflowError, match="-1"):
        shoal.gather(put(X), [-1])
    with pytest.raises(shoal.RangeError):
        np.asarray(shoal.gather(put(X), [len(X)]))
    with pytest.raises(shoal.CompileError, match="oops"):
        shoal.map(put(X), "oops")
    with pytest.raises(ValueError, match="'mean' is not one of"):
        shoal.reduce(put(X), "mean")


def test_an_output_that_would_need_a_copy_is_refused():
    with pytest.raises(ValueError, match="contiguous"):
        shoal.sort(X, out=np.empty(2 * len(X), np.int32)[::2])
    with pytest.raises(TypeError, match="device array"):
        shoal.sort(shoal.array(X), out=X.copy())


def test_a_mask_is_not_taken_for_the_indices_0_and_1(put):
    with pytest.raises(TypeError, match="select"):
        shoal.gather(put(X), X > 0)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: shoal.sort_pairs(x, X),
        lambda x: shoal.zip(x, X, "x + y"),
        lambda x: shoal.select(x, X > 0),
        lambda x: shoal.select_pairs(x, X, (">", 0)),
    ],
)
def test_an_operand_that_is_longer_than_the_input_is_refused(put, call):
    with pytest.raises(ValueError, match=r"has 2 elements, but .* has 1001"):
        call(put(X[:2]))


def test_a_list_of_edges_is_not_taken_for_a_shape_of_bins(put):
    with pytest.raises(TypeError, match="integer"):
        shoal.histogram(put(X), [0, 10, 20], (0, 20))


def test_a_reduction_has_as_many_results_as_it_makes(put):
    assert list(shoal.sum(put(X), offsets=[])) == []
    assert shoal.reduce(put(X), "min_max", combine="a + b", identity=0) == X.sum()


@pytest.mark.parametrize("call", [shoal.sum, shoal.scan, partial(shoal.map, expression="x")])
def test_a_dtype_that_the_output_lacks_is_refused(put, call):
    with pytest.raises(TypeError, match="int64, but `out` is of int32"):
        call(put(X), dtype=np.int64, out=put(X))
