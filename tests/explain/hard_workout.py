"""Correct PyTorch calls on data that makes rounding errors as large as they get. --verify must find nothing wrong.

Usage: hard_workout.py products|float32|float64|complex64
"""

import contextlib
import sys

import torch

torch.manual_seed(0)
torch.set_default_device("cuda")
linalg = torch.linalg


def matrices(m, n, dtype):
    """Random, positive, constant, ill-conditioned, badly scaled, tiny and of low rank."""
    a = torch.randn(m, n, dtype=dtype)
    digits = 6 if dtype in (torch.float32, torch.complex64) else 14
    u, _, vh = linalg.svd(a.cpu(), full_matrices=False)
    yield from (a, a.abs().to(dtype), torch.full_like(a, 0.1))
    yield (u.cuda() * torch.logspace(0, -digits, min(m, n))) @ vh.cuda()
    yield from (a * torch.logspace(-4, 4, n), a * torch.logspace(-4, 4, m)[:, None], a * 1e-22)
    yield a[:, :2] @ a[:2]


def products():
    for tf32 in (True, False):
        torch.backends.cuda.matmul.allow_tf32 = tf32
        for dtype in (torch.float16, torch.bfloat16, torch.float32, torch.complex64):
            for m, k, n in (
                (8, 8, 8),
                (512, 256, 384),
                (16, 16384, 16),
                (256, 8192, 256),
                (1, 100000, 1),
                (300, 4096, 1),
            ):
                for make in (torch.randn, torch.rand, lambda *shape, dtype: torch.full(shape, 0.1, dtype=dtype)):
                    for scale in (1, 1e-3):
                        a, b = make(m, k, dtype=dtype) * scale, make(k, n, dtype=dtype) * scale
                        torch.addmm(b[0], a, b).addmm_(a, b, beta=-1)
                        torch.dot(a[0], b[:, 0])
                        torch.bmm(a.expand(2, m, k), b.expand(2, k, n))
    torch._int_mm(
        torch.randint(-128, 127, (256, 512), dtype=torch.int8), torch.randint(-128, 127, (512, 256), dtype=torch.int8)
    )


def decompose(tall, square):
    hermitian = square + square.mH
    b = torch.randn_like(tall[..., :3])
    for a in (tall, square):
        linalg.qr(a), linalg.svd(a), linalg.svdvals(a), linalg.svd(a, full_matrices=False, driver="gesvd")
    linalg.eigh(hermitian), linalg.eigvalsh(hermitian), linalg.lstsq(tall, b), torch.ormqr(*torch.geqrf(tall), b)


def solve(square):
    n = square.shape[-1]
    b = torch.randn_like(square)
    linalg.solve_ex(square, b), linalg.inv_ex(square)
    factor, info = linalg.cholesky_ex(square @ square.mH)
    if not info.any():
        torch.cholesky_solve(b, factor), torch.cholesky_inverse(factor)
    for triangle in (square.triu(), linalg.qr(square).R, (square + n**0.5 * torch.eye(n)).triu()):
        for left in (True, False):
            linalg.solve_triangular(triangle, triangle @ b if left else b @ triangle, upper=True, left=left)


def solvers(dtype, n, *batch):
    for pair in zip(matrices(2 * n, n, dtype), matrices(n, n, dtype), strict=True):
        tall, square = (a.expand(*batch, *a.shape).contiguous() for a in pair)
        with contextlib.suppress(linalg.LinAlgError):
            decompose(tall, square)
        solve(square)


if sys.argv[1] == "products":
    products()
else:
    for size in ((12,), (12, 9), (150,)):
        solvers(getattr(torch, sys.argv[1]), *size)
print("done")
