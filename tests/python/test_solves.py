"""Each operation, on every kind of array, against exact solutions."""

import copy
import pickle

import numpy as np
import pytest
from exact import TYPES, assert_bounded, random_array

import plumbline as pl

# The leading dimensions of a, and the shape of b with its rows as None.
BATCHES = [((), (None,)), ((), (None, 2)), ((3,), (3, None, 2)), ((2,), (None,)), ((), (2, None, 1))]
BATCHES += [((2, 1), (3, None, 1)), ((1,), (None, 1))]


def problem(seed, batch, sides, rows, columns, dtype):
    random = np.random.default_rng(seed)
    b_shape = [rows if extent is None else extent for extent in sides]
    return random_array(random, (*batch, rows, columns), dtype), random_array(random, b_shape, dtype)


@pytest.mark.parametrize("dtype", TYPES)
def test_solve(framework, dtype):
    for seed, (batch, sides) in enumerate(BATCHES):
        a, b = problem(seed, batch, sides, 3, 3, dtype)
        given = framework.array(a), framework.array(b)
        result = pl.solve(*given)
        assert_bounded(framework, result, a, b)
        framework.assert_same_kind(result.x, given[0])
        framework.assert_same_kind(result.error_bounds, given[0])
        assert np.array_equal(framework.host(given[0]), a) and np.array_equal(framework.host(given[1]), b)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("rows", [5, 2])
def test_lstsq(framework, dtype, rows):
    for seed, (batch, sides) in enumerate(BATCHES):
        a, b = problem(seed, batch, sides, rows, 3, dtype)
        fit = pl.lstsq(framework.array(a), framework.array(b))
        assert_bounded(framework, fit, a, b)
        ranks = framework.host(fit.ranks)
        assert ranks.dtype == np.int64 and ranks.shape == fit.error_bounds.shape
        assert fit.rank == min(rows, 3) and (ranks == fit.rank).all()
        x = framework.host(fit.x)
        residuals = b - (a @ x[..., None])[..., 0] if b.ndim == 1 else (b - a @ x).mT
        norms = framework.host(fit.residual_norms)
        np.testing.assert_allclose(norms, np.linalg.norm(residuals, axis=-1), atol=100 * np.finfo(dtype).eps)
        assert norms.shape == residuals.shape[:-1]


@pytest.mark.parametrize("dtype", TYPES)
def test_factors_and_definite_matrices(framework, dtype):
    root, b = problem(0, (), (None, 2), 3, 3, dtype)
    half = root @ root.conj().T + np.eye(3, dtype=dtype)
    a = half + half.conj().T
    for factor in pl.lu, pl.cholesky:
        factors = factor(framework.array(a))
        assert factors.shape == (3, 3) and factors.condition >= 1
        for sides in b, b[:, 0]:
            assert_bounded(framework, factors.solve(framework.array(sides)), a, sides)
    for matrix in a, np.stack([a, 2 * a]):
        result = pl.solve(framework.array(matrix), framework.array(b), positive_definite=True)
        assert_bounded(framework, result, matrix, b)


@pytest.mark.parametrize("dtype", [np.float32, np.complex128])
@pytest.mark.parametrize("offsets", [(0,), (1, -1), (2, 0), (-3, 0, 1), (0, 5, -5, 6)])
def test_band(framework, dtype, offsets):
    dense, b = problem(1, (), (None, 2), 6, 6, dtype)
    diagonals = {offset: np.diagonal(dense, offset) for offset in offsets}
    a = sum(np.diag(values, offset) for offset, values in diagonals.items())
    band = pl.band({offset: framework.array(values) for offset, values in diagonals.items()})
    assert band.shape == (6, 6)
    for sides in b, b[:, 0].astype(np.complex128):
        assert_bounded(framework, pl.solve(band, framework.array(sides)), a, sides)


def test_factors_and_bands_keep_their_own_copy(with_views):
    a = with_views.array([[2, 0], [0, 4]])
    factors, band = pl.lu(a), pl.band({0: a.diagonal()})
    a *= 0
    for result in factors.solve([2, 8]), pl.solve(band, [2, 8]):
        with_views.assert_same_kind(result.x, a)
        assert with_views.host(result.x).tolist() == [1, 2]


@pytest.mark.parametrize("dtype", [np.float64, np.complex128])
def test_regress(framework, dtype):
    a, y = problem(2, (), (None,), 7, 3, dtype)
    weights = np.array([1.0, 4, 1, 16, 0, 4, 1])
    given = framework.array(a)
    fit = pl.regress(given, framework.array(y), weights=framework.array(weights), covariance=True)
    roots = np.sqrt(weights)
    a, y = roots[:, None] * a, roots * y
    assert_bounded(framework, fit, a, y)
    variance = np.linalg.norm(y - a @ framework.host(fit.x)) ** 2 / 3
    covariance = variance * np.linalg.inv(a.conj().T @ a)
    assert (fit.rank, fit.degrees_of_freedom) == (3, 3)
    assert fit.residual_standard_deviation**2 == pytest.approx(variance)
    np.testing.assert_allclose(framework.host(fit.covariance), covariance, atol=1e-13)
    np.testing.assert_allclose(framework.host(fit.standard_errors), np.sqrt(covariance.diagonal().real))
    framework.assert_same_kind(fit.standard_errors, given)


def test_a_ridge_is_more_rows():
    a, y = problem(3, (), (None,), 2, 3, np.float64)
    fit = pl.regress(a, y, ridge=4)
    want = np.linalg.lstsq(np.vstack([a, 2 * np.eye(3)]), np.append(y, [0, 0, 0]))[0]
    np.testing.assert_allclose(fit.x, want)
    assert fit.covariance is None


def test_empty_problems(framework):
    for solver in pl.solve, pl.lstsq:
        for a, b in ((0, 0), (0,)), ((0, 2, 2), (0, 2, 1)), ((2, 0, 2, 2), (2,)), ((3, 2, 0, 0), (0, 2)):
            result = solver(framework.array(np.ones(a)), framework.array(np.ones(b)))
            assert result.x.shape == np.linalg.solve(np.ones(a), np.ones(b)).shape
            assert result.error_bound == 0 and result.error_bounds.shape == a[:-2]


def test_results_outlive_their_inputs_and_can_be_copied(framework):
    a, b = problem(4, (2,), (None, 2), 4, 3, np.float64)
    fit = pl.lstsq(framework.array(a), framework.array(b))
    pl.lstsq(framework.array(a[::-1] * 3), framework.array(b))
    for other in copy.deepcopy(fit), pickle.loads(pickle.dumps(fit)):
        assert_bounded(framework, other, a, b)


def test_problems_that_reach_the_blocked_kernels(framework):
    random = np.random.default_rng(5)
    for solver, shape in (pl.solve, (700, 700)), (pl.lstsq, (3000, 300)), (pl.lstsq, (500, 40, 6)):
        # Small integers make b exact.
        a, x = random.integers(-9, 10, shape) * 1.0, random.integers(-9, 10, (*shape[:-2], shape[-1], 3)) * 1.0
        result = solver(framework.array(a), framework.array(a @ x))
        assert np.abs(framework.host(result.x) - x).max() <= 10 * result.error_bound < 1e-11
