"""The numbers that a result has for each member of its batch. Most callers never look, so they become arrays late."""

import math

import numpy as np

from . import _native
from ._kind import NUMPY, Array, Shape
from ._operands import kind_of


class Details:
    """A source is a number or a list from the host, or a capsule of numbers that the library holds on the device."""

    __slots__ = ("_arrays", "_batch", "_like", "_sides", "_sources")

    def __init__(self, like: Array, batch: Shape, sides: Shape, sources: dict[str, object]) -> None:
        self._like = like
        self._batch = batch
        self._sides = sides
        self._sources = sources
        self._arrays: dict[str, Array] = {}

    def __getitem__(self, name: str) -> Array:
        if name not in self._arrays:
            self._arrays[name] = self._make(name)
        return self._arrays[name]

    def __reduce__(self) -> tuple[object, ...]:
        """A copy or a pickle is a plain dict."""
        return dict, ({name: self[name] for name in self._sources},)

    def _make(self, name: str) -> Array:
        source, like = self._sources[name], self._like
        kind = kind_of(like) or NUMPY
        shape = self._batch + self._sides if name == "residual_norms" else self._batch
        if isinstance(source, int | float | list):
            return kind.adopt(like, np.reshape(source, shape))
        flat = kind.empty(like, (math.prod(shape),), "float64")
        _native.copy_numbers(kind.stream(flat), source, kind.export(flat))
        return kind.cast(kind.reshape(flat, shape), "int64" if name == "ranks" else "float64")
