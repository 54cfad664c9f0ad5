"""Least squares with weights, a ridge and standard errors."""

from . import _native
from ._details import Details
from ._errors import warn_of_doubt
from ._kind import NUMPY, Array
from ._operands import REAL_PARTS, kind_of, refuse_gradient, unify
from ._results import Regression
from ._shapes import require_vector


def regress(
    a: Array,
    y: Array,
    *,
    weights: Array | None = None,
    ridge: float = 0.0,
    rank_tolerance: float | None = None,
    covariance: bool = False,
) -> Regression:
    """Finds the shortest x that minimises sum(weights * |y - a x|**2) + ridge * |x|**2, with its standard errors.

    Args:
        a: A matrix (m, n) of any shape and rank. For an intercept, include a column of ones.
        y: A vector (m,).
        weights: Real, finite and at least 0: the reciprocal of each row's variance, up to a common factor. A row of
            weight 0 is dropped, and may hold NaN.
        ridge: At least 0. It weighs on every element of x, an intercept too.
        rank_tolerance: As for lstsq().
        covariance: Whether to return the covariance of x.

    Warns:
        AccuracyWarning: The rank was cut, or the bound vouches for fewer than half of the digits.
    """
    kind, element, arrays = unify(a, y) if weights is None else unify(a, y, weights, last_is_real="weights")
    refuse_gradient("regress()", kind, *arrays)
    refuse_gradient("regress()", kind_of(ridge) or NUMPY, ridge)
    a, y = arrays[:2]
    if a.ndim != 2:
        raise ValueError(f"regress: a has shape {tuple(a.shape)}, but must be one matrix")
    rows, columns = a.shape
    for name, vector in zip(("y", "weights"), arrays[1:], strict=False):
        require_vector("regress", name, vector.shape, rows)

    x = kind.empty(a, (columns,), element)
    errors = kind.empty(a, (columns,), REAL_PARTS[element])
    matrix = kind.empty(a, (columns, columns), element) if covariance else None
    bound, condition, rank, norm, freedom, deviation = _native.regress_one(
        kind.stream(a),
        kind.export(a),
        kind.export(y),
        None if weights is None else kind.export(arrays[2]),
        kind.export(x),
        kind.export(errors),
        None if matrix is None else kind.export(matrix),
        ridge,
        rank_tolerance,
    )
    warn_of_doubt("regress", element, bound, 0, rank, columns if ridge else min(rows, columns))
    details = Details(x, (), (), {"error_bounds": bound, "ranks": rank, "residual_norms": norm})
    return Regression(x, bound, condition, details, rank, norm, errors, matrix, freedom, deviation)
