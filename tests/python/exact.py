"""Seeded problems, and their solutions in rational arithmetic."""

from fractions import Fraction

import numpy as np

TYPES = [np.float32, np.float64, np.complex64, np.complex128]


def random_array(random, shape, dtype=np.float64):
    values = random.standard_normal(shape)
    if np.issubdtype(dtype, np.complexfloating):
        values = values + 1j * random.standard_normal(shape)
    return values.astype(dtype)


def rational(array):
    return np.frompyfunc(Fraction, 1, 1)(array.astype(float))


def eliminate(a, b):
    rows = np.hstack([a, b])
    for k in range(len(a)):
        pivot = next(i for i in range(k, len(a)) if rows[i, k])
        rows[[k, pivot]] = rows[[pivot, k]]
        rows[k] = rows[k] / rows[k, k]
        for i in range(len(a)):
            if i != k:
                rows[i] = rows[i] - rows[i, k] * rows[k]
    return rows[:, len(a) :]


def relative_error(a, b, x):
    """The largest max|x - x*| / max|x| of a right-hand side. `a` has full rank, and any shape."""
    b, x = (side.reshape(len(side), -1) for side in (b, x))
    size = np.abs(x.astype(complex)).max(axis=0)
    parts = 2 if np.iscomplexobj(x) else 1
    if parts == 2:
        a = np.block([[a.real, -a.imag], [a.imag, a.real]])
        b, x = np.vstack([b.real, b.imag]), np.vstack([x.real, x.imag])
    a, b = rational(a), rational(b)
    if a.shape[0] == a.shape[1]:
        exact = eliminate(a, b)
    else:
        exact = eliminate(a.T @ a, a.T @ b) if a.shape[0] > a.shape[1] else a.T @ eliminate(a @ a.T, b)
    error = np.linalg.norm((rational(x) - exact).astype(float).reshape(parts, -1, x.shape[1]), axis=0)
    return (error.max(axis=0) / size).max()


def assert_bounded(framework, result, a, b):
    """Every member is within its bound, which is tight. a and b are NumPy's, and broadcast."""
    x, bounds = framework.host(result.x), framework.host(result.error_bounds)
    own = min(b.ndim, 2)
    batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-own])
    assert x.shape == (*batch, a.shape[-1], *b.shape[b.ndim - own + 1 :])
    assert x.dtype == np.result_type(a, b)
    assert bounds.shape == batch and bounds.dtype == np.float64
    assert bounds.max() == result.error_bound < 1000 * np.finfo(x.dtype).eps
    a, b = np.broadcast_to(a, batch + a.shape[-2:]), np.broadcast_to(b, batch + b.shape[-own:])
    for member in np.ndindex(batch):
        assert relative_error(a[member], b[member], x[member]) <= bounds[member]
