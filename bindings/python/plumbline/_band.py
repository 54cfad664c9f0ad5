"""Square band matrices."""

import operator
from collections.abc import Mapping

from . import _native
from ._kind import Array
from ._operands import refuse_gradient, unify, unify_pair
from ._results import Solution, single_solution
from ._shapes import require_sides, require_vector


class Band:
    """What band() returns, for solve(). It has its own copy of the diagonals, on their device.

    Attributes:
        shape: That of the matrix.
    """

    def __init__(self, diagonals: Mapping[int, Array]) -> None:
        """Not for users: call band()."""
        if not isinstance(diagonals, Mapping):
            raise TypeError("band: the diagonals must be a mapping, as in {-1: below, 0: main, 1: above}")
        if not diagonals:
            raise ValueError("band: there are no diagonals, so the matrix has no size; pass {offset: diagonal}")
        offsets = [operator.index(offset) for offset in diagonals]
        kind, element, arrays = unify(*diagonals.values())
        refuse_gradient("band()", kind, *arrays)
        order = abs(offsets[0]) + (arrays[0].shape[0] if arrays[0].ndim else 1)
        for offset, array in zip(offsets, arrays, strict=True):
            if abs(offset) > order:
                raise ValueError(f"band: offset {offset} lies outside a matrix of order {order}")
            require_vector("band", f"in a matrix of order {order}, diagonal {offset}", array.shape, order - abs(offset))

        self.shape: tuple[int, int] = (order, order)
        self._upper = max(0, *offsets)
        self._packed = kind.empty(arrays[0], (order, self._upper + 1 - min(0, *offsets)), element)
        stream, packed = kind.stream(self._packed), kind.export(self._packed)
        _native.clear_band(stream, packed)
        for offset, array in zip(offsets, arrays, strict=True):
            _native.set_diagonal(stream, packed, self._upper, offset, kind.export(array))

    def __repr__(self) -> str:
        return f"Band(shape={self.shape}, offsets={self._upper + 1 - self._packed.shape[1]}..{self._upper})"


def band(diagonals: Mapping[int, Array]) -> Band:
    """Makes a square band matrix for solve().

    Args:
        diagonals: {offset: diagonal}. Offset 0 is the main diagonal, and positive ones lie above it. In a matrix of
            order n, a diagonal has n - abs(offset) elements, as numpy.diagonal gives them. Those left out are zero.
    """
    return Band(diagonals)


def solve_band(a: Band, b: Array) -> tuple[str, Solution]:
    """Returns the element type too."""
    kind, element, (packed, b) = unify_pair(a._packed, b)
    require_sides("solve", a.shape[0], b.shape)
    refuse_gradient("a band solve", kind, b)
    x = kind.empty(b, b.shape, element)
    found = _native.solve_band(kind.stream(b), kind.export(packed), a._upper, kind.export(b), kind.export(x))
    return element, single_solution(x, *found)
