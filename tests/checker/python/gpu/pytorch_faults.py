"""One mistake in a PyTorch program, by name."""

import ctypes
import sys

import torch

torch.manual_seed(0)


class Model(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.first = torch.nn.Linear(32, 64)
        self.second = torch.nn.Linear(64, 16)

    def forward(self, x, floor):
        hidden = self.first(x)
        hidden = torch.sqrt(hidden.abs() + floor)
        return self.second(hidden)  # <- nan


def train(floors):
    model, x = Model().cuda(), torch.randn(128, 32, device="cuda")
    for floor in floors:
        model(x, floor).sum().backward()
    torch.cuda.synchronize()


def in_backward():
    layer = torch.nn.Linear(32, 16).cuda()
    loss = (layer(torch.randn(128, 32, device="cuda")) * 0).sqrt().sum()
    loss.backward()  # <- backward
    torch.cuda.synchronize()


def scale(pointer, n):
    """As an extension would, with the cuBLAS that PyTorch has loaded."""
    cublas = ctypes.CDLL(f"libcublas.so.{torch.version.cuda.split('.')[0]}")
    handle, alpha = ctypes.c_void_p(torch.cuda.current_blas_handle()), ctypes.byref(ctypes.c_float(2))
    cublas.cublasSscal_v2(handle, n, alpha, ctypes.c_void_p(pointer), 1)  # <- scale
    torch.cuda.synchronize()


def overrun(n):
    arrays = [torch.ones(100, device="cuda") for _ in range(3)]
    scale(arrays[1].data_ptr(), n)


{
    "nan": lambda: train([-1.0]),
    "late-nan": lambda: train([1.0] * 20 + [-1.0]),
    "backward": in_backward,
    "overrun": lambda: overrun(200),
    "small-overrun": lambda: overrun(101),
    "dangling": lambda: scale(torch.ones(100, device="cuda").data_ptr(), 100),
}[sys.argv[1]]()
