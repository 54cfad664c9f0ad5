"""Multiplies by seeded band matrices of many kinds, packed rightly or wrongly. Usage: random_bands.py PACKING

Prints how many products it made.
"""

import ctypes
import itertools
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "contracts"))
from vendor import Memory, call, shared_object

generator = np.random.default_rng(1)
PACKINGS = {
    "lapack": lambda i, j, n, kl, ku: ku + i - j + j * (kl + ku + 1),
    "diagonals": lambda i, j, n, kl, ku: (ku + i - j) * n + j,
    "left-aligned-diagonals": lambda i, j, n, kl, ku: (ku + i - j) * n + np.minimum(i, j),
    "wrong-end": lambda i, j, n, kl, ku: ku + i - j + i * (kl + ku + 1),
}


def matrices(n, with_holes):
    i, j = np.indices((n, n))
    random = generator.uniform(0.1, 1, (n, n))
    stencil = np.where(i == j, 8.0, -1.0 / (1 + abs(i - j)) - 0.25 * (i > j))
    yield from (stencil, random + 9 * np.eye(n))
    if with_holes:
        ends = (i == 0) | (i == n - 1)
        yield from (random, random + random.T, i + j + 0.0, i * n + j + 1.0, np.eye(n), np.ones((n, n)), (j + 1.0) ** 2)
        yield from (
            np.where(ends, i == j, stencil),
            np.where(ends | ends.T, i == j, stencil),
            np.where(i == j, 0, stencil),
        )
        yield from (
            random * (generator.random((n, n)) < 0.7),
            generator.integers(-2, 3, (n, n)),
            stencil * (1 + j // 4),
        )


packing = sys.argv[1]
one = ctypes.c_double(1)
count = 0
for n, (kl, ku) in itertools.product((7, 8, 12, 30, 100), ((1, 1), (2, 1), (1, 3), (2, 2), (0, 1), (2, 0))):
    i, j = np.nonzero(np.tri(n, n, ku) * np.tri(n, n, kl).T)
    for matrix, filler in itertools.product(
        matrices(n, packing == "lapack"), (0, np.nan, 7) if packing == "lapack" else (0,)
    ):
        if packing != "lapack" and kl * ku == 0:
            continue
        array = np.full((kl + ku + 1) * n, filler, float)
        array[PACKINGS[packing](i, j, n, kl, ku)] = matrix[i, j]
        memory = Memory()
        a, x, y = (memory.allocate(len(values), 8, values) for values in (array, np.ones(n), np.ones(n)))
        alpha = ctypes.byref(one)
        call(
            "cublasDgbmv_v2",
            shared_object("cublasCreate_v2"),
            0,
            n,
            n,
            kl,
            ku,
            alpha,
            a,
            kl + ku + 1,
            x,
            1,
            alpha,
            y,
            1,
        )
        memory.release()
        count += 1
print(count)
