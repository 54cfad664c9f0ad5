"""The shapes of a problem, by the rules of numpy.linalg."""

import numpy as np

from ._kind import Shape


def require_square(operation: str, a: Shape) -> None:
    if len(a) < 2 or a[-1] != a[-2]:
        raise np.linalg.LinAlgError(
            f"{operation}: a has shape {tuple(a)}, but must be square; lstsq() takes any matrix"
        )


def require_sides(operation: str, order: int, b: Shape) -> None:
    """For a matrix that cannot be a batch."""
    if len(b) not in (1, 2) or b[0] != order:
        raise ValueError(f"{operation}: b has shape {tuple(b)}, but must have ({order},) or ({order}, k)")


def require_vector(operation: str, name: str, shape: Shape, length: int) -> None:
    if shape != (length,):
        raise ValueError(f"{operation}: {name} has shape {tuple(shape)}, but must have ({length},)")


def batch_and_sides(operation: str, a: Shape, b: Shape) -> tuple[Shape, Shape]:
    """Returns the leading dimensions, broadcast, and () for a vector b or (k,) for k right-hand sides."""
    if len(a) < 2:
        raise np.linalg.LinAlgError(f"{operation}: a has shape {tuple(a)}, but must be a matrix or a batch of them")
    is_vector = len(b) == 1
    if not b or b[-1 if is_vector else -2] != a[-2]:
        hint = "; for a batch of vectors, pass b[..., None]" if b and b[-1] == a[-2] else ""
        raise ValueError(f"{operation}: b has shape {tuple(b)}, but must have the {a[-2]} rows of a{hint}")
    sides = () if is_vector else (b[-1],)
    if len(a) == 2 and len(b) <= 2:
        return (), sides
    batch, other = tuple(a)[:-2], tuple(b)[:-2]
    if not other or other == batch:
        return batch, sides
    try:
        return np.broadcast_shapes(batch, other), sides
    except ValueError:
        raise ValueError(f"{operation}: the batches of a, {batch}, and of b, {other}, do not broadcast") from None


def marks_failures(operation: str, on_failure: str) -> bool:
    if on_failure not in ("raise", "mark"):
        raise ValueError(f'{operation}: on_failure is {on_failure!r}, but must be "raise" or "mark"')
    return on_failure == "mark"
