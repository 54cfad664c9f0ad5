"""A matrix that is factored once, for many solves."""

from . import _native
from ._errors import warn_of_doubt
from ._kind import Array
from ._operands import refuse_gradient, unify, unify_pair
from ._results import Solution, single_solution
from ._shapes import require_sides, require_square


class Factors:
    """What lu() and cholesky() return. It has its own copy of the matrix, and several threads may use it at once.

    Attributes:
        shape: That of the matrix.
        condition: An estimate for the scaled matrix.
    """

    def __init__(self, a: Array, positive_definite: bool) -> None:
        """Not for users: call lu() or cholesky()."""
        operation = "cholesky" if positive_definite else "lu"
        kind, self._element, (a,) = unify(a)
        require_square(operation, a.shape)
        if a.ndim > 2:
            raise ValueError(
                f"{operation}: a has shape {tuple(a.shape)}, but must be one matrix; solve() takes batches"
            )
        refuse_gradient(f"{operation}()", kind, a)
        self._factors, condition = _native.factor(kind.stream(a), kind.export(a), positive_definite)
        # It stands for the matrix where kinds, types and devices are settled.
        self._sample = kind.empty(a, (1,), self._element)
        self.shape: tuple[int, int] = (a.shape[0], a.shape[1])
        self.condition: float = condition

    def __repr__(self) -> str:
        return f"Factors(shape={self.shape}, dtype={self._element}, condition={self.condition:.3g})"

    def solve(self, b: Array) -> Solution:
        """Solves a x = b for a vector (n,) or right-hand sides (n, k), as plumbline.solve() does.

        Raises:
            TypeError: The element type of the factors cannot hold that of b.
        """
        kind, element, (_, b) = unify_pair(self._sample, b)
        if element != self._element:
            raise TypeError(
                f"solve: the factors are {self._element}, but b needs {element}; convert b, or a beforehand"
            )
        require_sides("solve", self.shape[0], b.shape)
        refuse_gradient("Factors.solve()", kind, b)
        x = kind.empty(b, b.shape, element)
        bound, condition = _native.solve_factored(kind.stream(b), self._factors, kind.export(b), kind.export(x))
        warn_of_doubt("solve", element, bound)
        return single_solution(x, bound, condition)


def lu(a: Array) -> Factors:
    """Factors a square matrix.

    Raises:
        SingularError: No solve with it could vouch for a digit.
    """
    return Factors(a, positive_definite=False)


def cholesky(a: Array) -> Factors:
    """Factors a Hermitian positive definite matrix, in half the work of lu(). Both triangles are read.

    Raises:
        NotPositiveDefiniteError: It is indefinite, or singular to working precision.
        numpy.linalg.LinAlgError: It is not Hermitian.
    """
    return Factors(a, positive_definite=True)
