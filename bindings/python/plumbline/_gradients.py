"""The gradients of a solve and a fit, for any arrays that have @, .mT and .conj().

b, x and g, the gradient of a real loss with respect to x, have their right-hand sides as columns. Complex gradients are
d/dRe + i d/dIm. The results have the shape of the whole batch, and the caller sums them where an input was broadcast.
"""

from collections.abc import Callable
from typing import TypeAlias

from ._kind import Array

Solver: TypeAlias = Callable[[Array, Array], Array]


def _adjoint(matrix: Array) -> Array:
    return matrix.mT.conj()


def solve_gradients(solver: Solver, a: Array, x: Array, g: Array, wants_a: bool) -> tuple[Array | None, Array]:
    of_b = solver(_adjoint(a), g)
    return -(of_b @ _adjoint(x)) if wants_a else None, of_b


def lstsq_gradients(
    solver: Solver, a: Array, b: Array, x: Array, g: Array, rank: int, wants_a: bool
) -> tuple[Array | None, Array]:
    """By the derivative of the pseudoinverse at constant rank (Golub and Pereyra, 1973). `rank` is the lowest."""
    of_a, of_b = solve_gradients(solver, a, x, g, wants_a)
    # Where one of these terms is 0, computing it would only magnify rounding errors.
    if of_a is not None and rank < a.shape[-2]:
        of_a = of_a + (b - a @ x) @ _adjoint(solver(a, of_b))
    if of_a is not None and rank < a.shape[-1]:
        of_a = of_a + solver(_adjoint(a), x) @ _adjoint(g - _adjoint(a) @ of_b)
    return of_a, of_b
