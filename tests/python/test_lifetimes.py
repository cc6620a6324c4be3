import gc
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import numpy as np
import pytest
import shoal


@pytest.fixture
def slow(glsl):
    """Queues work until it outlasts several steps of a wait, and gives its output."""
    spin = glsl(
        "layout(binding = 0) buffer B { uint data[]; };",
        "uint v = i; for (uint j = 0; j < 30000; j++) v = v * v + j; data[1 + i % 99] = v;"
        "if (i == 0) data[0] = 1;",
    )
    data, threads = shoal.zeros(100, np.uint32), 64
    while True:
        with shoal.Profile() as profile:
            spin(threads, data=data, label="spin")
        if profile.timings["spin"].last_ns > 30e6:
            break
        threads *= 2
    data[0] = 0
    return lambda: spin(threads * 16, data=data) or data


@pytest.mark.parametrize("wait", [np.asarray, lambda data: data.device.finish()])
def test_a_wait_lets_another_thread_interrupt_it(slow, wait):
    data = slow()
    timer = threading.Timer(0.02, signal.raise_signal, [signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        wait(data)

    # The work is still running, or this second signal would come too late.
    threading.Timer(0.02, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        wait(data)
    assert data[0] == 1


def test_threads_share_a_kernel_and_an_array(add):
    data = shoal.zeros(1, np.uint32)

    def work():
        for _ in range(50):
            add(1, data=data, k=1)
            data.read()

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert data.item() == 200


def test_threads_that_open_the_default_device_together_get_one_object():
    # The busy main thread makes the others queue for the GIL.
    program = """
import concurrent.futures, shoal
with concurrent.futures.ThreadPoolExecutor(8) as threads:
    opening = [threads.submit(shoal.default_device) for _ in range(8)]
    while not all(future.done() for future in opening):
        pass
assert {future.result() for future in opening} == {shoal.default_device()}
"""
    for _ in range(10):
        subprocess.run([sys.executable, "-c", program], check=True)


def test_a_slice_keeps_its_memory_and_its_device():
    part = shoal.array([1, 2, 3], device=shoal.Device())[1:]
    gc.collect()
    assert list(part) == [2, 3]


def test_calls_and_their_failures_leak_nothing(add):
    host = np.arange(8, dtype=np.uint32)
    device = shoal.default_device()

    def work():
        x = shoal.array(host)
        add(x, data=x[:], k=(1,), uses=[x])
        add(8, data=host, k=np.int64(0))
        shoal.sum(shoal.select(x.reshape(2, 4), host > 2))
        shoal.sort(host)
        shoal.image(host.reshape(2, 4))[:1].read()
        for wrong in ({"k": -1}, {"k": [1, 2]}, {"kk": 1}):
            with suppress(OverflowError, shoal.Error):
                add(1, data=host, **wrong)
        return device.info, add.bindings

    def state(rounds):
        for _ in range(rounds):
            work()
        gc.collect()
        counts = [sys.getrefcount(each) for each in (host, device, shoal.Array, host.dtype)]
        return len(gc.get_objects()), counts, device.memory().used

    before, after = state(5), state(50)
    assert after[0] - before[0] < 25
    assert after[1:] == before[1:]


def test_results_reuse_device_memory_until_a_trim():
    device = shoal.Device()
    x = shoal.empty(4 << 20, device=device)
    x.copy()
    device.finish()
    kept = device.memory().held
    device.trim()
    assert device.memory().held <= kept - x.nbytes
