"""Gradients against finite differences: the formulas with NumPy, and their place in PyTorch's graph."""

import weakref

import numpy as np
import pytest
from exact import random_array

import plumbline as pl
from plumbline._gradients import lstsq_gradients

pytestmark = pytest.mark.filterwarnings("ignore:lstsq. the rank:plumbline.AccuracyWarning")


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize(("rows", "columns", "rank"), [(3, 3, 3), (5, 3, 3), (2, 4, 2), (5, 4, 2)])
def test_the_formulas(dtype, rows, columns, rank):
    random = np.random.default_rng(0)
    shapes = (rows, rank), (rank, columns), (rows, 2)
    (u, v, b), (du, dv, db) = ([random_array(random, shape, dtype) for shape in shapes] for _ in range(2))
    g = random_array(random, (columns, 2), dtype)

    def solver(a, b):
        return pl.lstsq(a, b).x

    def loss(t):
        return np.vdot(g, np.linalg.pinv((u + t * du) @ (v + t * dv), rtol=1e-10) @ (b + t * db)).real

    of_a, of_b = lstsq_gradients(solver, u @ v, b, solver(u @ v, b), g, rank, wants_a=True)
    slope = (np.vdot(of_a, du @ v + u @ dv) + np.vdot(of_b, db)).real
    assert slope == pytest.approx((loss(1e-6) - loss(-1e-6)) / 2e-6, rel=1e-6)


def leaves(pytorch, dtype, *shapes):
    random = np.random.default_rng(1)
    return [pytorch.array(random_array(random, shape, dtype)).requires_grad_() for shape in shapes]


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
@pytest.mark.parametrize(
    ("solver", "a", "b"),
    [
        (pl.solve, (3, 3), (3,)),
        (pl.solve, (2, 3, 3), (3,)),
        (pl.solve, (2, 1, 2, 2), (3, 2, 2)),
        (pl.lstsq, (4, 2), (4,)),
        (pl.lstsq, (2, 4), (2, 2, 2)),
        (pl.lstsq, (2, 4, 2), (4, 2)),
    ],
)
def test_first_and_second_derivatives(pytorch, dtype, solver, a, b):
    autograd, inputs = pytorch.module.autograd, leaves(pytorch, dtype, a, b)
    assert autograd.gradcheck(lambda a, b: solver(a, b).x, inputs, fast_mode=True)
    assert autograd.gradgradcheck(lambda a, b: solver(a, b).x, inputs, fast_mode=True)


def test_a_cut_rank_and_a_definite_matrix(pytorch):
    gradcheck = pytorch.module.autograd.gradcheck
    inputs = leaves(pytorch, np.float64, (2, 4, 2), (2, 3), (4,))
    assert gradcheck(lambda u, v, b: pl.lstsq(u @ v, b).x, inputs, fast_mode=True)
    inputs = leaves(pytorch, np.float64, (4, 2), (2,))
    assert gradcheck(lambda u, b: pl.solve(u.T @ u, b, positive_definite=True).x, inputs, fast_mode=True)


def test_gradients_pass_through_conversions(pytorch):
    a = pytorch.module.nn.Parameter(pytorch.array([[2]], "float32"))
    pl.solve(a, [4j]).x.imag.sum().backward()
    assert a.grad.dtype == a.dtype and a.grad.item() == -1


def test_the_graph_makes_no_cycle(pytorch):
    for solver in pl.solve, pl.lstsq:
        x = weakref.ref(solver(*leaves(pytorch, np.float64, (2, 2), (2,))).x)
        assert x() is None


def test_what_has_no_gradient_says_so(pytorch):
    torch = pytorch.module
    a, b = pytorch.array([[1, 0], [0, 1]]), pytorch.array([1, 2]).requires_grad_()
    calls = [
        lambda: pl.lu(a).solve(b),
        lambda: pl.cholesky(a * b).solve([1, 2]),
        lambda: pl.regress(a, b),
        lambda: pl.regress(a, [1, 2], ridge=b[0]),
        lambda: pl.solve(pl.band({0: b}), [1, 2]),
        lambda: pl.solve(pl.band({0: a.diagonal()}), b),
        lambda: pl.solve(a, b, on_failure="mark"),
    ]
    for call in calls:
        with pytest.raises(NotImplementedError, match="no gradient"):
            call()
        with torch.no_grad():
            assert not call().x.requires_grad
    with pytest.raises(NotImplementedError, match="rank_tolerance"):
        pl.lstsq(pytorch.array([[1, 1], [1, 1.001]]), b, rank_tolerance=0.1).x.sum().backward()


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_forward_mode_is_refused(pytorch):
    forward_ad, a, b = pytorch.module.autograd.forward_ad, pytorch.array([[2]]), pytorch.array([1])
    with forward_ad.dual_level(), pytest.raises(NotImplementedError, match="forward-mode"):
        pl.solve(a, forward_ad.make_dual(b, b))
