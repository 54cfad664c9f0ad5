"""Conjugate gradients on the sparse matrices of SciPy, CuPy and PyTorch."""

import importlib

import numpy as np
import pytest
import scipy.sparse
from exact import TYPES, random_array

import plumbline as pl

pytestmark = pytest.mark.filterwarnings("ignore:Sparse:UserWarning")  # PyTorch calls its own a beta.
LAPLACIAN = 3 * np.eye(20) - np.eye(20, k=1) - np.eye(20, k=-1)


def csr(framework, dense):
    if framework.name == "torch":
        return framework.array(dense).to_sparse_csr()
    sparse = importlib.import_module("cupyx.scipy.sparse") if framework.name == "cupy" else scipy.sparse
    return sparse.csr_matrix(scipy.sparse.csr_matrix(dense))


@pytest.mark.parametrize("dtype", TYPES)
def test_the_residual_is_the_true_one(with_sparse, dtype):
    b = random_array(np.random.default_rng(0), 20, dtype)
    given = with_sparse.array(b)
    result = pl.conjugate_gradient(csr(with_sparse, LAPLACIAN.astype(dtype)), given, tolerance=1e-3)
    with_sparse.assert_same_kind(result.x, given)
    x = with_sparse.host(result.x)
    assert x.dtype == dtype and result.iterations > 0 and result.relative_residual <= 1e-3
    assert result.relative_residual == pytest.approx(np.linalg.norm(b - LAPLACIAN @ x) / np.linalg.norm(b))


def test_options(with_sparse):
    a, b = csr(with_sparse, LAPLACIAN), (LAPLACIAN @ np.arange(20)).tolist()
    assert pl.conjugate_gradient(a, b, initial_guess=list(range(20))).iterations == 0
    with pytest.raises(pl.NotConvergedError, match="after 2 iterations"):
        pl.conjugate_gradient(a, b, max_iterations=2)
    with pytest.raises(pl.NotPositiveDefiniteError):
        pl.conjugate_gradient(csr(with_sparse, -LAPLACIAN), b)


def with_arrays(**changes):
    a = scipy.sparse.csr_array(LAPLACIAN)
    for name, change in changes.items():
        setattr(a, name, change(getattr(a, name)))
    return a


@pytest.mark.parametrize(
    "a",
    [
        scipy.sparse.coo_array(LAPLACIAN),
        scipy.sparse.csc_matrix(LAPLACIAN.astype(int)),
        with_arrays(indices=np.int64),
        with_arrays(data=lambda data: data.repeat(2)[::2], indices=lambda indices: indices.repeat(2)[::2]),
        with_arrays(data=lambda data: np.append(data, 7), indices=lambda indices: np.append(indices, np.int32(99))),
    ],
)
def test_other_formats_and_layouts(a):
    x = pl.conjugate_gradient(a, LAPLACIAN @ np.arange(20), tolerance=1e-14).x
    np.testing.assert_allclose(x, np.arange(20), atol=1e-11)


@pytest.mark.parametrize(
    "a",
    [
        with_arrays(indices=lambda indices: indices + 1),
        with_arrays(indptr=lambda offsets: offsets[:-1]),
        with_arrays(data=lambda data: data[:-1]),
        scipy.sparse.csr_array(np.triu(LAPLACIAN)),
        scipy.sparse.csr_array(LAPLACIAN[:, :-1]),
    ],
)
def test_broken_matrices_are_refused(a):
    with pytest.raises(ValueError):
        pl.conjugate_gradient(a, np.ones(20))


def test_a_dense_matrix_is_refused():
    with pytest.raises(TypeError, match="sparse matrix"):
        pl.conjugate_gradient(LAPLACIAN, np.ones(20))
