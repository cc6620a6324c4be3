import json

import numpy as np
import pytest
import shoal


def test_a_graph_replays_with_new_values_and_arrays(add):
    a, b = shoal.zeros(2, np.uint32), shoal.zeros(2, np.uint32)
    with shoal.Graph() as graph:
        add(2, data=a, k=1)
        add(1, data=a, k=10, label="second")
    assert list(a) == [0, 0]
    graph.replay()
    graph.set("second", k=100)
    graph.replay()
    graph.swap(a, b)
    graph.set(k=3)
    graph.replay()
    assert (list(a), list(b)) == ([112, 2], [6, 3])
    with pytest.raises(ValueError, match="slices"):
        graph.swap(a[:1], b[:1])


def test_an_exception_ends_a_recording():
    data, graph = shoal.zeros(1), shoal.Graph()
    with pytest.raises(shoal.InvalidError, match="recording a graph"), graph:
        data.read()
    assert data.item() == 0
    with pytest.raises(RuntimeError, match="not been recorded"):
        graph.replay()


def test_a_profile_times_labels_and_scopes(add, tmp_path):
    data = shoal.zeros(1, np.uint32)
    with shoal.Profile(trace=tmp_path / "trace.json") as profile, shoal.scope("frame"):
        for _ in range(3):
            add(1, data=data, k=1)
    assert {name: timing.samples for name, timing in profile.timings.items()} == {
        "frame": 1,
        "add": 3,
    }
    assert "frame" in str(profile)
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert "add" in [event["name"] for event in events]
