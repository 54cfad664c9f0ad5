"""What the package needs from a framework, and how NumPy provides it."""

from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any
"""An array of NumPy, PyTorch, CuPy or JAX. As an argument, also nested lists of numbers."""

Shape: TypeAlias = tuple[int, ...]

ELEMENTS = ("float32", "float64", "complex64", "complex128")


class Kind:
    """NumPy's arrays. Another framework overrides what it does differently. Element types go by NumPy's names."""

    name = "NumPy"

    def __init__(self) -> None:
        # The types that the library takes as they are.
        self.elements: dict[object, str] = {self.dtype(element): element for element in ELEMENTS}

    def dtype(self, element: str) -> Any:
        return np.dtype(element)

    def element(self, array: Array) -> str:
        return str(array.dtype.name)

    def export(self, array: Array) -> object:
        """A DLPack capsule, whose elements are ready for work on stream(array)."""
        try:
            if array.flags.aligned:
                return array.__dlpack__(max_version=(1, 0))
        except BufferError:  # Its strides are not whole elements.
            pass
        return array.copy().__dlpack__(max_version=(1, 0))

    def stream(self, array: Array) -> int | None:
        """The handle of the stream to work on, or None if a call has to finish its work before it returns."""
        return 0

    def is_on_cpu(self, array: Array) -> bool:
        return True

    def empty(self, like: Array, shape: Shape, element: str) -> Array:
        """A new contiguous array on the device of `like`, for the library to fill."""
        return np.empty(shape, element)

    def adopt(self, like: Array, host: Array) -> Array:
        """The values of a NumPy array, on the device of `like`."""
        return host

    def cast(self, array: Array, element: str) -> Array:
        return array.astype(element, copy=False)

    def reshape(self, array: Array, shape: Shape) -> Array:
        return array.reshape(shape)

    def contiguous(self, array: Array) -> Array:
        return np.ascontiguousarray(array)

    def needs_gradient(self, *arrays: Array) -> bool:
        return False


NUMPY = Kind()
