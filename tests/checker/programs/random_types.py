"""Copies seeded arrays of many kinds, declared as their own type or as another. Usage: random_types.py right|wrong

Prints how many copies it made.
"""

import itertools
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "contracts"))
from vendor import TYPES, Memory, call, encode, shared_object

generator = np.random.default_rng(1)
MISTAKES = [("double", "float"), ("float", "__half"), ("float", "__nv_bfloat16"), ("__half", "__nv_bfloat16")]


def everyday(n):
    return generator.uniform(0.1, 1, n), generator.standard_normal(n), 1.0 + np.arange(n) % 7


def unusual(n):
    ramp = np.arange(n)
    yield from (np.zeros(n), np.full(n, 2.0), generator.uniform(1, 2, n), generator.uniform(1.5, 2.5, n), ramp * 100.0)
    yield from (
        ramp % 2 * (1 + ramp % 5),
        np.where(ramp % 2, 2, generator.standard_normal(n)),
        1e-4 * generator.random(n),
    )
    yield from (0.9**ramp, 1 / (1.0 + ramp), generator.choice([1.5, 1.75, 2], n), 10 ** generator.uniform(-4, 4, n))


def copy(values, actual, declared, count):
    stored, code, memory = encode(values, actual), TYPES[declared][1], Memory()
    x, y = memory.allocate(len(stored), stored.itemsize, stored), memory.allocate(count, 8)
    call("cublasCopyEx", shared_object("cublasCreate_v2"), count, x, code, 1, y, code, 1)
    memory.release()


if sys.argv[1] == "right":
    types = ("double", "float", "__half", "__nv_bfloat16")
    copies = [
        (values, element, element, n // parts)
        for n, element, parts in itertools.product((16, 64, 300), types, (1, 2))
        for values in (*everyday(n), *unusual(n))
    ]
else:
    copies = [(values, *mistake, n) for n, mistake in itertools.product((64, 300), MISTAKES) for values in everyday(n)]
for arguments in copies:
    copy(*arguments)
print(len(copies))
