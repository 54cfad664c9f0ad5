"""Joins a result to PyTorch's graph. The backward pass is made of our own solves, so it has a gradient too."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import torch

from ._errors import warn_of_doubt
from ._gradients import lstsq_gradients, solve_gradients
from ._kind import Array
from ._lstsq import fit_quietly
from ._operands import unify_pair
from ._results import Fit, Solution
from ._solve import solve

# From a, b, x, the gradient of x, and whether that of a is wanted.
Backward: TypeAlias = Callable[[Array, Array, Array, Array, bool], tuple[Array | None, Array]]


class Solved(torch.autograd.Function):  # type: ignore[misc]
    """x has been computed already. It comes inside its result, so that PyTorch takes it for a new tensor."""

    @staticmethod
    def forward(context: Any, a: Array, b: Array, result: Solution, backward: Backward) -> Array:
        context.save_for_backward(a, b, result.x)
        context.gradients = backward
        return result.x

    @staticmethod
    def backward(context: Any, g: Array) -> tuple[Array | None, Array, None, None]:
        a, b, x = context.saved_tensors
        if b.ndim == 1:
            of_a, of_b = context.gradients(a, b[:, None], x[..., None], g[..., None], context.needs_input_grad[0])
            of_b = of_b[..., 0]
        else:
            of_a, of_b = context.gradients(a, b, x, g, context.needs_input_grad[0])
        return None if of_a is None else of_a.sum_to_size(a.shape), of_b.sum_to_size(b.shape), None, None


def _track(a: Array, b: Array, result: Solution, marks: bool, backward: Backward) -> None:
    if marks:
        raise NotImplementedError('on_failure="mark" has no gradient; leave it out, or detach() the inputs')
    result.x = Solved.apply(a, b, result, backward)


def track_solve(a: Array, b: Array, result: Solution, positive_definite: bool, marks: bool) -> None:
    def solver(matrix: Array, sides: Array) -> Array:
        return solve(matrix, sides, positive_definite=positive_definite).x

    _track(a, b, result, marks, lambda a, _, x, g, wants_a: solve_gradients(solver, a, x, g, wants_a))


def track_lstsq(a: Array, b: Array, fit: Fit, rank_tolerance: float | None, marks: bool) -> None:
    # The graph must not hold the fit, which holds the graph.
    rank = fit.rank
    cut_ranks = fit.ranks if rank < min(a.shape[-2:]) else None

    def solver(matrix: Array, sides: Array) -> Array:
        if cut_ranks is not None and rank_tolerance is not None:
            raise NotImplementedError("lstsq has no gradient where rank_tolerance has cut the rank; leave that out")
        kind, element, (matrix, sides) = unify_pair(matrix, sides)
        step, _ = fit_quietly(kind, element, matrix, sides, rank_tolerance, marks=False)
        if step.rank != rank or (cut_ranks is not None and not torch.equal(step.ranks, cut_ranks)):
            raise np.linalg.LinAlgError("lstsq: a is on the edge between two ranks, where x has no gradient")
        warn_of_doubt("the gradient of lstsq", element, step.error_bound)
        return step.x

    _track(a, b, fit, marks, lambda a, b, x, g, wants_a: lstsq_gradients(solver, a, b, x, g, rank, wants_a))
