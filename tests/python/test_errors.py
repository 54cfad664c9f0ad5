"""Exceptions and warnings."""

import pickle

import numpy as np
import pytest
import scipy.sparse
from numpy.linalg import LinAlgError

import plumbline as pl

GOOD, SINGULAR, INDEFINITE = [[2, 0], [0, 4]], [[1, 2], [2, 4]], [[1, 2], [2, 1]]


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda on: pl.solve(on(SINGULAR), on([1, 2])), pl.SingularError, r"lstsq\(\) finds the rank"),
        (lambda on: pl.lu(on(SINGULAR)), pl.SingularError, "singular"),
        (lambda on: pl.solve(on([GOOD, SINGULAR]), on([1, 2])), pl.SingularError, 'member 1.*on_failure="mark"'),
        (lambda on: pl.solve(pl.band({0: on([1, 0])}), on([1, 2])), pl.SingularError, "as a dense array to lstsq"),
        (lambda on: pl.cholesky(on(INDEFINITE)), pl.NotPositiveDefiniteError, "pivot"),
        (lambda on: pl.solve(on(INDEFINITE), [1, 2], positive_definite=True), pl.NotPositiveDefiniteError, "pivot"),
        (lambda on: pl.solve(on([INDEFINITE]), [1, 2], positive_definite=True), pl.NotPositiveDefiniteError, "=True"),
        (lambda on: pl.cholesky(on([[2, 1], [0, 2]])), LinAlgError, "not symmetric"),
        (lambda on: pl.solve(on(GOOD), on([1, np.nan])), ValueError, r"b\(1, 0\)"),
        (lambda on: pl.lstsq(on([[1, np.inf]]), on([1])), ValueError, r"^lstsq: A\(0, 1\)"),
        (lambda on: pl.regress(on(GOOD), on([1, 2]), weights=on([1, -1])), ValueError, r"weights\(1\)"),
    ],
)
def test_faults_in_the_data(framework, call, kind, words):
    with pytest.raises(kind, match=words) as caught:
        call(framework.array)
    assert caught.type is kind and type(pickle.loads(pickle.dumps(caught.value))) is kind


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: pl.solve([[1, 2]], [1]), LinAlgError, r"\(1, 2\), but must be square"),
        (lambda: pl.solve(2, 1), LinAlgError, "square"),
        (lambda: pl.lstsq([1, 2], [1, 2]), LinAlgError, "must be a matrix"),
        (lambda: pl.solve(GOOD, 1), ValueError, "must have the 2 rows"),
        (lambda: pl.solve([GOOD] * 3, [[1, 2]] * 3), ValueError, r"b\[..., None\]"),
        (lambda: pl.solve([GOOD] * 3, [GOOD] * 2), ValueError, "do not broadcast"),
        (lambda: pl.solve([[1, 2], [3]], [1, 2]), ValueError, "inhomogeneous"),
        (lambda: pl.solve(GOOD, ["a", "b"]), TypeError, "holds str"),
        (lambda: pl.solve(GOOD, None), TypeError, "holds a NoneType"),
        (lambda: pl.lu(pl.band({0: [1, 2]})), TypeError, "holds a Band"),
        (lambda: pl.solve([np.ma.array([1, 2], mask=[0, 1]), [3, 4]], [1, 2]), ValueError, "masked"),
        (lambda: pl.solve(GOOD, np.ones(2, np.longdouble)), TypeError, "holds float128"),
        (lambda: pl.solve(GOOD, np.ma.array([1, 2], mask=[0, 1])), ValueError, "masked"),
        (lambda: pl.solve(scipy.sparse.csr_array(GOOD), [1, 2]), TypeError, "conjugate_gradient"),
        (lambda: pl.solve(GOOD, [1, 2], on_failure="skip"), ValueError, "'skip'"),
        (lambda: pl.lstsq(GOOD, [1, 2], rank_tolerance=2), ValueError, "rank_tolerance is 2"),
        (lambda: pl.lstsq(GOOD, [1, 2], rank_tolerance="small"), TypeError, "real number"),
        (lambda: pl.lu([GOOD]), ValueError, "one matrix"),
        (lambda: pl.lu(GOOD).solve([1, 2, 3]), ValueError, r"must have \(2,\)"),
        (lambda: pl.lu(GOOD).solve([1j, 2]), TypeError, "factors are float64"),
        (lambda: pl.band({}), ValueError, "no diagonals"),
        (lambda: pl.band(GOOD), TypeError, "mapping"),
        (lambda: pl.band({0.5: [1]}), TypeError, "integer"),
        (lambda: pl.band({0: 1}), ValueError, r"shape \(\)"),
        (lambda: pl.band({0: [1, 2], 1: [1, 2]}), ValueError, r"diagonal 1 has shape \(2,\), but must have \(1,\)"),
        (lambda: pl.band({0: [1, 2], 3: []}), ValueError, "outside"),
        (lambda: pl.solve(pl.band({0: [1]}), [1], on_failure="mark"), ValueError, "a band takes neither"),
        (lambda: pl.regress(GOOD, GOOD), ValueError, "y has shape"),
        (lambda: pl.regress(GOOD, [1, 2], weights=[1j, 1]), TypeError, "weights must be real"),
        (lambda: pl.regress(GOOD, [1, 2], ridge=-1), ValueError, "ridge is -1"),
    ],
)
def test_bad_arguments(call, kind, words):
    with pytest.raises(kind, match=words):
        call()


def test_errors_are_those_that_numpy_users_catch():
    for kind in pl.SingularError, pl.NotPositiveDefiniteError, pl.NotConvergedError:
        assert issubclass(kind, LinAlgError)


@pytest.mark.parametrize("solver", [pl.lstsq, pl.regress])
def test_a_cut_rank_warns_once_at_the_callers_line(framework, solver):
    with pytest.warns(pl.AccuracyWarning, match="the rank is 1, not 2") as caught:
        fit = solver(framework.array(SINGULAR), framework.array([5, 10]))
    assert [warning.filename for warning in caught] == [__file__]
    assert np.abs(framework.host(fit.x) - [1, 2]).max() <= 2 * fit.error_bound < 1e-12


def test_a_batch_names_the_members_whose_rank_was_cut(framework):
    with pytest.warns(pl.AccuracyWarning, match="the rank is 1"):
        fit = pl.lstsq(framework.array([GOOD, SINGULAR, GOOD]), [5, 10])
    assert framework.host(fit.ranks).tolist() == [2, 1, 2]


def test_a_weak_bound_warns():
    # x is subnormal, with a few bits left.
    with pytest.warns(pl.AccuracyWarning, match="fewer than half of the digits of float32"):
        result = pl.solve(np.float32([[3e20]]), np.float32([1e-22]))
    assert result.error_bound > 1e-3


@pytest.mark.parametrize("solver", [pl.solve, pl.lstsq])
def test_marked_failures_spoil_no_other_member(framework, solver):
    a, b = framework.array([GOOD, [[1, np.nan], [0, 1]]]), framework.array([2, 8])
    with pytest.warns(pl.AccuracyWarning, match="1 of the problems failed"):
        result, alone = solver(a, b, on_failure="mark"), solver(a[1], b, on_failure="mark")
    np.testing.assert_array_equal(framework.host(result.x), [[1, 2], [np.nan, np.nan]])
    assert np.isinf(framework.host(result.error_bounds)).tolist() == [False, True]
    assert alone.error_bound == np.inf and alone.x.shape == (2,) and np.isnan(framework.host(alone.x)).all()
