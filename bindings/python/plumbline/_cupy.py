"""CuPy's arrays. Work goes on the current stream of their device."""

import cupy

from ._kind import Array, Kind, Shape


class CupyKind(Kind):
    name = "CuPy"

    def export(self, array: Array) -> object:
        # -1 asks for no ordering, since the work goes on CuPy's own stream.
        return array.__dlpack__(stream=-1)

    def stream(self, array: Array) -> int:
        handle: int = cupy.cuda.get_current_stream(array.data.device_id).ptr
        return handle

    def is_on_cpu(self, array: Array) -> bool:
        return False

    def empty(self, like: Array, shape: Shape, element: str) -> Array:
        if like.data.device_id == cupy.cuda.runtime.getDevice():  # Entering a device takes microseconds.
            return cupy.empty(shape, element)
        with like.device:
            return cupy.empty(shape, element)

    def adopt(self, like: Array, host: Array) -> Array:
        with like.device:
            return cupy.asarray(host)

    def cast(self, array: Array, element: str) -> Array:
        with array.device:
            return array.astype(element, copy=False)

    def contiguous(self, array: Array) -> Array:
        with array.device:
            return cupy.ascontiguousarray(array)


KIND = CupyKind()
