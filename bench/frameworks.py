"""Times the Python package beside PyTorch, CuPy and JAX, and what it adds to a call of the C++ library.

Every time is the median on the host's clock, from the call until the device is idle, with float64 arrays that are on
the device already. The tables are Markdown.
"""

import argparse
import importlib
import os
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

import plumbline as pl
from plumbline import _native

Array: TypeAlias = Any
Solver: TypeAlias = Callable[[Array, Array], Array]

# An operation, and the shape of A. There is one right-hand side.
PROBLEMS = [
    ("lstsq", (1000, 10)),
    ("lstsq", (1048576, 64)),
    ("lstsq", (131072, 100, 6)),
    ("solve", (1048576, 8, 8)),
    ("solve", (65536, 32, 32)),
]
SMALL_PROBLEMS = [("solve", (8, 8)), ("lstsq", (1000, 10)), ("solve", (16, 8, 8)), ("lstsq", (16, 100, 6))]
SECONDS_FOR_A_FIGURE = 0.15


@dataclass
class Framework:
    name: str
    from_numpy: Callable[[Array], Array]
    wait: Callable[[Array], object]
    # By operation, with " batch" for batches. CuPy has no batched least squares.
    solvers: dict[str, Solver]


def open_torch(on_gpu: bool) -> Framework:
    torch = importlib.import_module("torch")

    def lstsq(a: Array, b: Array) -> Array:
        return torch.linalg.lstsq(a, b, driver="gels").solution

    return Framework(
        "PyTorch",
        lambda array: torch.from_numpy(array).to("cuda" if on_gpu else "cpu"),
        lambda _: on_gpu and torch.cuda.synchronize(),
        {"lstsq": lstsq, "lstsq batch": lstsq, "solve batch": torch.linalg.solve},
    )


def open_cupy() -> Framework:
    cupy = importlib.import_module("cupy")
    solvers: dict[str, Solver] = {"lstsq": lambda a, b: cupy.linalg.lstsq(a, b, rcond=None)[0]}
    solvers["solve batch"] = cupy.linalg.solve
    return Framework("CuPy", cupy.asarray, lambda _: cupy.cuda.runtime.deviceSynchronize(), solvers)


def open_jax(on_gpu: bool) -> Framework:
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = importlib.import_module("jax")
    jax.config.update("jax_enable_x64", True)
    device = jax.devices("gpu" if on_gpu else "cpu")[0]

    def lstsq(a: Array, b: Array) -> Array:
        return jax.numpy.linalg.lstsq(a, b)[0]

    solvers = {"lstsq": lstsq, "lstsq batch": jax.vmap(lstsq), "solve batch": jax.numpy.linalg.solve}
    compiled = {name: jax.jit(solver) for name, solver in solvers.items()}
    return Framework("JAX", lambda array: jax.device_put(array, device), jax.block_until_ready, compiled)


def ours(operation: str) -> Solver:
    solver = getattr(pl, operation)
    return lambda a, b: solver(a, b).x


def make_problem(shape: tuple[int, ...]) -> tuple[Array, Array]:
    random = np.random.default_rng(0)
    a = random.random(shape)
    a -= 0.5
    return a, random.random((*shape[:-1], 1))


def seconds(framework: Framework, solver: Solver, a: Array, b: Array) -> float:
    framework.wait(solver(a, b))
    times: list[float] = []
    while len(times) < 3 or sum(times) < SECONDS_FOR_A_FIGURE:
        start = time.perf_counter()
        framework.wait(solver(a, b))
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def rival_seconds(framework: Framework, solver: Solver, a: Array, b: Array, to_beat: float) -> tuple[float, bool]:
    """The time, and whether it is for the whole problem. Some batched calls are loops that would take minutes, so a
    batch is given up once a part of it takes longer than the whole did in another framework."""
    for divisor in (1024, 32) if a.ndim == 3 and to_beat < np.inf else ():
        count = max(len(a) // divisor, 1)
        if (part := seconds(framework, solver, a[:count], b[:count])) > to_beat:
            return part, False
    return seconds(framework, solver, a, b), True


def describe(operation: str, shape: tuple[int, ...]) -> str:
    return f"`{operation}` {' x '.join(map(str, shape))}"


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_head(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def compare(frameworks: list[Framework], operation: str, shape: tuple[int, ...]) -> None:
    host_a, host_b = make_problem(shape)
    own_times, cells, best = [], [], np.inf
    for framework in frameworks:
        a, b = framework.from_numpy(host_a), framework.from_numpy(host_b)
        own_times.append(seconds(framework, ours(operation), a, b))
        rival = framework.solvers.get(operation + " batch" * (len(shape) == 3))
        if rival is None:
            cells.append("none")
            continue
        try:
            rival_time, is_whole = rival_seconds(framework, rival, a, b, best)
        except (RuntimeError, MemoryError) as error:
            cells.append(f"fails with {type(error).__name__}")
            continue
        if framework is frameworks[0]:  # The last rows show that both have solved the same, whole problem.
            got, want = (np.array(solver(a, b)[-16:].tolist()) for solver in (ours(operation), rival))
            if not np.abs(got - want).max() <= 1e-8 * np.abs(want).max():
                raise SystemExit(f"{describe(operation, shape)}: the result differs from {framework.name}'s")
        cells.append(f"{'' if is_whole else 'over '}{rival_time * 1e6:.0f}")
        best = min(best, rival_time)
    own_cells = [f"{own * 1e6:.0f} ({best / own:.1f}x)" for own in own_times]
    print_row(describe(operation, shape), *cells, *own_cells)


def added_seconds(framework: Framework, operation: str, shape: tuple[int, ...]) -> float:
    """All of a call but its time in the library. Allocating the result counts as added."""
    a, b = map(framework.from_numpy, make_problem(shape))
    solver, added = getattr(pl, operation), []
    for _ in range(500):
        inside, start = _native.library_seconds(), time.perf_counter()
        solver(a, b)
        added.append(time.perf_counter() - start - (_native.library_seconds() - inside))
    return statistics.median(added)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["gpu", "cpu"], default="gpu")
    parser.add_argument("--shrink", type=int, default=1, metavar="N", help="divide each problem's first size by N")
    options = parser.parse_args()
    on_gpu = options.device == "gpu"
    frameworks = [open_torch(on_gpu), *([open_cupy()] if on_gpu else []), open_jax(on_gpu)]
    names = [framework.name for framework in frameworks]

    print_head("Problem", *(f"{name}, µs" for name in names), *(f"Plumbline on {name}'s arrays, µs" for name in names))
    for operation, (first, *rest) in PROBLEMS:
        compare(frameworks, operation, (max(first // options.shrink, 1), *rest))

    frameworks.insert(0, Framework("NumPy", np.asarray, lambda _: None, {}))
    print_head("Added to the C++ call, µs", "NumPy", *names)
    for operation, shape in SMALL_PROBLEMS:
        added = (added_seconds(framework, operation, shape) for framework in frameworks)
        print_row(describe(operation, shape), *(f"{value * 1e6:.1f}" for value in added))


if __name__ == "__main__":
    main()
