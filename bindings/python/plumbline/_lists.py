"""The result of a call that was given lists alone, in a program that uses PyTorch.

Lists name no framework, so the result is NumPy's. Code that calls detach().cpu().numpy() on it works too.
"""

from typing import Any, Self

import numpy as np

from ._kind import Array, Kind, Shape


class HostArray(np.ndarray[Any, Any]):
    def detach(self) -> Self:
        return self

    def cpu(self) -> Self:
        return self

    def numpy(self) -> Array:
        return np.asarray(self)

    def __repr__(self) -> str:
        return repr(self.numpy())

    def __array_wrap__(self, array: Array, context: object = None, return_scalar: bool = False, /) -> Array:
        """What is computed from it is a plain array or scalar."""
        return array[()] if return_scalar else array


class ListKind(Kind):
    def empty(self, like: Array, shape: Shape, element: str) -> Array:
        return HostArray(shape, element)


LISTS = ListKind()
