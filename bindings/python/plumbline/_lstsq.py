"""Least squares."""

from typing import Literal

from . import _native
from ._details import Details
from ._errors import warn_of_doubt
from ._kind import Array, Kind
from ._operands import unify_pair
from ._results import Fit
from ._shapes import batch_and_sides, marks_failures


def lstsq(
    a: Array, b: Array, *, rank_tolerance: float | None = None, on_failure: Literal["raise", "mark"] = "raise"
) -> Fit:
    """Finds the shortest x among those that minimise |b - a x|, and bounds its error. PyTorch tensors get gradients.

    Args:
        a: A matrix (m, n) of any shape and rank, or a batch (..., m, n).
        b: A vector (m,), or right-hand sides (..., m, k). Leading dimensions broadcast.
        rank_tolerance: With the scale of rows and columns taken out, singular values of at most this times the largest
            count as zero. The default cuts only what rounding cannot tell from zero.
        on_failure: With "mark", a problem that holds NaN or Inf gets NaN and an infinite bound, and the call warns.

    Warns:
        AccuracyWarning: The rank was cut, or the bound vouches for fewer than half of the digits.

    Raises:
        ValueError: The shapes or devices do not fit, an input holds NaN or Inf, or x overflows.
    """
    marks = marks_failures("lstsq", on_failure)
    kind, element, (a, b) = unify_pair(a, b)
    fit, failures = fit_quietly(kind, element, a, b, rank_tolerance, marks)
    shape = a.shape
    warn_of_doubt("lstsq", element, fit.error_bound, failures, fit.rank, min(shape[-2], shape[-1]))
    return fit


def fit_quietly(
    kind: Kind, element: str, a: Array, b: Array, rank_tolerance: float | None, marks: bool
) -> tuple[Fit, int]:
    """Returns the fit of unified operands, and how many members failed."""
    shape = a.shape
    batch, sides = batch_and_sides("lstsq", shape, b.shape)
    x = kind.empty(b, (*batch, shape[-1], *sides), element)
    operands = kind.stream(a), kind.export(a), kind.export(b), kind.export(x)
    if batch or marks:
        bound, failures, rank, bounds, ranks, norms = _native.fit_many(*operands, rank_tolerance, marks)
        condition = norm = None
    else:
        bound, condition, rank, norm, norms = _native.fit_one(*operands, rank_tolerance)
        failures, bounds, ranks = 0, bound, rank
    details = Details(x, batch, sides, {"error_bounds": bounds, "ranks": ranks, "residual_norms": norms})
    fit = Fit(x, bound, condition, details, rank, norm)
    if kind.needs_gradient(a, b):
        from ._autograd import track_lstsq

        track_lstsq(a, b, fit, rank_tolerance, marks)
    return fit, failures
