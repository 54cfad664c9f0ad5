"""Threads, processes and streams."""

import contextlib
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import plumbline as pl


def test_the_gil_is_released():
    a = np.random.default_rng(0).standard_normal((300, 300))
    gate, other_ran = threading.Event(), []
    other = threading.Thread(target=lambda: other_ran.append(gate.wait()))
    other.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # The other thread now runs only if this one lets go.
    try:
        gate.set()
        assert any(pl.solve(a, a) and other_ran for _ in range(100))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_share_factors(framework):
    factors = pl.lu(framework.array([[2, 0], [0, 4]]))
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda k: factors.solve([2 * k, 4]).x, range(40)))
    assert [framework.host(x).tolist() for x in results] == [[k, 1] for k in range(40)]


def test_a_forked_child_can_solve():
    program = """
import multiprocessing, numpy as np, plumbline as pl
def bound(seed):
    a = np.random.default_rng(seed).standard_normal((4000, 8, 8))
    return pl.solve(a, a).error_bound
in_parent = bound(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.apply_async(bound, [0]).get(60) == in_parent == bound(0)
"""
    assert subprocess.run(["env", "OMP_NUM_THREADS=2", sys.executable, "-c", program]).returncode == 0


def late(framework, array):
    """The same values, which the GPU writes only after some milliseconds of other work."""
    module = framework.module.numpy if framework.name == "jax" else framework.module
    ones = module.broadcast_to(array.reshape(-1)[:1] * 0 + 1, (4096, 4096)) + 0
    for _ in range(4):
        ones = ones @ ones / 4096
    return array * ones[0, 0]


OPERATIONS = [
    lambda a, b: pl.solve(a, b),
    lambda a, b: pl.solve(a[None], b),
    lambda a, b: pl.lstsq(a, b),
    lambda a, b: pl.lstsq(a[None], b),
    lambda a, b: pl.regress(a, b),
    lambda a, b: pl.lu(a).solve(b),
    lambda a, b: pl.solve(pl.band({0: a.diagonal()}), b),
]


@contextlib.contextmanager
def side_stream(framework):
    """One that is not ordered with the default stream."""
    cuda = framework.module.cuda
    stream = cuda.Stream() if framework.name == "torch" else cuda.Stream(non_blocking=True)
    with cuda.stream(stream) if framework.name == "torch" else stream:
        yield
    stream.synchronize()


def check_order(framework, first):
    for scale, operation in enumerate(OPERATIONS * 2, first):  # New numbers each time, so that stale memory shows.
        a, b = framework.array(2 * np.eye(200)), framework.array(np.full(200, 2.0 * scale))
        result = operation(late(framework, a), late(framework, b))
        np.testing.assert_allclose(framework.host(result.x + 0), scale, rtol=1e-13)
        assert framework.host(result.error_bounds).max() == result.error_bound


def test_work_is_ordered_with_the_producer(on_gpu):
    check_order(on_gpu, 1)


def test_work_is_ordered_with_a_side_stream(with_streams):
    with side_stream(with_streams):
        check_order(with_streams, 100)


def test_factors_and_bounds_outlive_their_stream(with_streams):
    with side_stream(with_streams):
        a = late(with_streams, with_streams.array(2 * np.eye(200)))
        factors, batch = pl.lu(a), pl.solve(a[None], a)
    assert with_streams.host(batch.error_bounds).tolist() == [batch.error_bound]
    with side_stream(with_streams):
        x = factors.solve(late(with_streams, with_streams.array(np.full(200, 6.0)))).x
        assert (with_streams.host(x) == 3).all()


def test_two_devices_are_refused(pytorch):
    a = pytorch.array([[1]])
    other = a.cpu() if pytorch.place == "gpu" else a.to("meta")
    with pytest.raises((ValueError, BufferError), match=r"one device|meta"):
        pl.solve(a, other)
