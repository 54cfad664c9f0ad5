"""Square systems."""

from typing import Literal

from . import _native
from ._band import Band, solve_band
from ._details import Details
from ._errors import warn_of_doubt
from ._kind import Array
from ._operands import unify_pair
from ._results import Solution, single_solution
from ._shapes import batch_and_sides, marks_failures, require_square


def solve(
    a: Array | Band, b: Array, *, positive_definite: bool = False, on_failure: Literal["raise", "mark"] = "raise"
) -> Solution:
    """Solves a x = b, and bounds the error of x. PyTorch tensors get gradients.

    Args:
        a: A matrix (n, n), a batch (..., n, n), or a band().
        b: A vector (n,), or right-hand sides (..., n, k). Leading dimensions broadcast, as in numpy.linalg.solve.
        positive_definite: Uses Cholesky's method on a dense, Hermitian and positive definite `a`. Both triangles are
            read, and the claim is checked.
        on_failure: With "mark", a dense system that fails gets NaN and an infinite bound, and the call warns.

    Raises:
        SingularError: No digit of x would be sure. lstsq() takes such a matrix.
        NotPositiveDefiniteError: `a` was said to be positive definite, and is not.
        ValueError: The shapes or devices do not fit, an input holds NaN or Inf, or x overflows.
    """
    marks = marks_failures("solve", on_failure)
    if isinstance(a, Band):
        if positive_definite or marks:
            raise ValueError("solve: a band takes neither positive_definite nor on_failure; leave them out")
        element, result = solve_band(a, b)
        warn_of_doubt("solve", element, result.error_bound)
        return result

    kind, element, (matrix, b) = unify_pair(a, b)
    shape = matrix.shape
    require_square("solve", shape)
    batch, sides = batch_and_sides("solve", shape, b.shape)
    x = kind.empty(b, (*batch, shape[-1], *sides), element)
    operands = kind.stream(matrix), kind.export(matrix), kind.export(b), kind.export(x)
    failures = 0
    if batch or marks:
        bound, failures, bounds = _native.solve_many(*operands, positive_definite, marks)
        result = Solution(x, bound, None, Details(x, batch, sides, {"error_bounds": bounds}))
    else:
        result = single_solution(x, *_native.solve_one(*operands, positive_definite))
    if kind.needs_gradient(matrix, b):
        from ._autograd import track_solve

        track_solve(matrix, b, result, positive_definite, marks)
    warn_of_doubt("solve", element, result.error_bound, failures)
    return result
