"""What the solves and fits return."""

from dataclasses import dataclass, field

from ._details import Details
from ._kind import Array


@dataclass(eq=False)
class Solution:
    """The result of a direct solve.

    Attributes:
        x: The solution, of the kind, element type and device of the inputs.
        error_bound: max|x - x*| <= error_bound * max|x| for each right-hand side of each member, where x* is the exact
            solution for the numbers as stored. Like LAPACK's bounds, it rests on estimates with a margin.
        condition: An estimate for the scaled matrix, which says what noise in the data would do to x. None for a batch,
            and with on_failure="mark".
    """

    x: Array
    error_bound: float
    condition: float | None
    _details: Details = field(repr=False)

    @property
    def error_bounds(self) -> Array:
        """The bound of each member, as a float64 array with the shape of the batch: () for one problem."""
        return self._details["error_bounds"]


@dataclass(eq=False)
class Fit(Solution):
    """The result of least squares. If the rank was cut, x* is the shortest solution at that rank.

    Attributes:
        rank: The rank of the matrix, or the lowest in a batch.
        residual_norm: |b - a x| over all right-hand sides. None where `condition` is.
    """

    rank: int
    residual_norm: float | None

    @property
    def ranks(self) -> Array:
        """The rank of each member, as an int64 array with the shape of the batch."""
        return self._details["ranks"]

    @property
    def residual_norms(self) -> Array:
        """|b - a x| for each member and right-hand side, as a float64 array with x's shape less its rows."""
        return self._details["residual_norms"]


@dataclass(eq=False)
class Regression(Fit):
    """The result of regress(). Rank and condition include the weights and the ridge, the residual only the weights.

    Attributes:
        standard_errors: The roots of the covariance's diagonal. They are NaN without degrees of freedom.
        covariance: s**2 * inv(a^H W a + ridge I), or None unless it was asked for.
        degrees_of_freedom: The rows that have weight, less the rank or, under a ridge, the trace of the hat matrix.
        residual_standard_deviation: s, the estimated noise in a row of weight 1.
    """

    standard_errors: Array
    covariance: Array | None
    degrees_of_freedom: float
    residual_standard_deviation: float


@dataclass(eq=False)
class IterativeSolution:
    """The result of conjugate_gradient().

    Attributes:
        x: The solution, of the kind, element type and device of the inputs.
        iterations: How many it took.
        relative_residual: |b - a x| / |b| for this x, computed in twice the precision. It is no error bound: the
            relative error of x may be larger by the condition number.
    """

    x: Array
    iterations: int
    relative_residual: float


def single_solution(x: Array, bound: float, condition: float) -> Solution:
    return Solution(x, bound, condition, Details(x, (), (), {"error_bounds": bound}))
