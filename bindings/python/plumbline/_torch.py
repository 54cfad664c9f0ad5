"""PyTorch's tensors. Work goes on the current stream of their device."""

from typing import Any

import numpy as np
import torch
from torch.autograd import forward_ad
from torch.utils.dlpack import to_dlpack

from ._kind import Array, Kind, Shape

# PyTorch is retiring its tracer.
_is_tracing = getattr(torch._C, "_is_tracing", lambda: False)


class TorchKind(Kind):
    name = "PyTorch"

    def dtype(self, element: str) -> Any:
        return getattr(torch, element)

    def element(self, array: Array) -> str:
        return str(array.dtype).removeprefix("torch.")

    def export(self, array: Array) -> object:
        if array.layout is not torch.strided:
            raise TypeError("a dense tensor is needed; call to_dense(), or pass a sparse one to conjugate_gradient()")
        # DLPack has no word for these lazy signs.
        if array.is_conj() or array.is_neg():
            array = array.resolve_conj().resolve_neg()
        return to_dlpack(array)

    def stream(self, array: Array) -> int:
        if _is_tracing():  # The trace would hold the allocation of x, and not the solve.
            raise TypeError("plumbline cannot run under torch.jit.trace; call it outside")
        # torch.cuda.current_stream() gives the same, in several microseconds. Triton's launchers use this one too.
        handle: int = torch._C._cuda_getCurrentRawStream(array.get_device()) if array.is_cuda else 0
        return handle

    def is_on_cpu(self, array: Array) -> bool:
        return bool(array.is_cpu)

    def empty(self, like: Array, shape: Shape, element: str) -> Array:
        dtype = getattr(torch, element)
        return (
            like.new_empty(shape) if like.dtype is dtype else like.new_empty(shape, dtype=dtype)
        )  # Naming it is slow.

    def adopt(self, like: Array, host: Array) -> Array:
        return torch.from_numpy(np.array(host, order="C")).to(like.device)

    def cast(self, array: Array, element: str) -> Array:
        return array.to(getattr(torch, element))

    def contiguous(self, array: Array) -> Array:
        return array.contiguous()

    def needs_gradient(self, *arrays: Array) -> bool:
        for array in arrays:
            if array.requires_grad and torch.is_grad_enabled():
                return True
            if forward_ad._current_level >= 0 and forward_ad.unpack_dual(array).tangent is not None:
                raise NotImplementedError("plumbline has no forward-mode derivatives; use backward(), or detach()")
        return False


KIND = TorchKind()
