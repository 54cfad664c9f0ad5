"""Measures the figures of the README and the manual, and writes them into their pages.

Each part leaves its results in BUILD/figures/PART.json. `run` and `cost` need the tests' programs, and
`cost` needs PyTorch.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from publish import markdown, number, publish, read, replace

# Each operation's name, and the row that the README gives as its example.
HEADLINES = {
    "lu": ("General solve", "lu-4k", "Order 4096"),
    "cholesky": ("Positive definite solve", "cholesky-16k", "Order 16384"),
    "batch-lu": ("Batch of general solves", "batch-lu-8", "1048576 of order 8"),
    "batch-cholesky": ("Batch of positive definite solves", "batch-cholesky-32", "65536 of order 32"),
    "batch-triangular": ("Batch of triangular solves", "batch-triangular-8", "1048576 of order 8"),
    "batch-lstsq": ("Batch of fits", "batch-lstsq-100-6", "131072 of 100 x 6"),
    "tridiagonal": ("Tridiagonal solve", "tridiagonal-16m", "n = 16777216"),
    "band-solve": ("Band solve, against LAPACK on the host", "band-solve-4m-5", "n = 4194304 with 5 diagonals"),
    "cg": ("Conjugate gradients", "cg-8m", "An iteration on a grid of 200 x 200 x 200"),
    "lstsq": ("Least squares", "lstsq-1m-64", "1048576 x 64"),
    "solve": ("Triangular solve", "solve-8k-16", "Order 8192 with 16 right-hand sides"),
    "band": ("Band product", "band-1m-65", "n = 1048576 with 65 diagonals"),
    "transpose": ("Transpose", "transpose-3-32m", "33554432 x 3"),
    "csr": ("Sparse product", "csr-5-point", "A five-point stencil on 4096 x 4096"),
    "spmm": ("Sparse times dense", "spmm-5-point-8", "A five-point stencil on 1024 x 1024, times 8 columns"),
}
CALLS = {
    "gbmv-pieces": ("cublasDgbmv", "n = 1048576, 65 diagonals, in pieces of 8192 rows"),
    "gbmv-1m-65": ("cublasDgbmv", "The same in one call, whose time is quadratic in n"),
    "gels-1m-64": ("cusolverDnDDgels", "1048576 x 64, random right-hand side"),
    "trsm-8k-16": ("cublasDtrsm", "Order 8192, 16 right-hand sides"),
    "trsm-8k-16-unit": ("cublasDtrsm", "The same with a unit diagonal"),
    "trsm-32-1m": ("cublasDtrsm", "Order 32, 1048576 right-hand sides"),
    "geam-3-32m": ("cublasDgeam", "Transpose to 3 x 33554432"),
    "spmv-5-point": ("cusparseSpMV", "Five-point stencil on 2048 x 2048, not preprocessed"),
    "geam-32-32": ("cublasDgeam", "32 x 32: left to the vendor"),
    "scal-32": ("cublasDscal", "32 elements: passed on"),
}
# The load, the checker's options, and the calls.
LOADS = [
    ("gemm", "", "10 gemm with n = 4096"),
    ("gemv", "", "200 gemv with n = 4096"),
    ("small", "", "5000 gemm with n = 64 on the same operands"),
    ("fresh", "", "5000 gemm with n = 64 on ever new operands"),
    ("uploads", "", "200 gemm with n = 512, each after an upload"),
    ("training", "", "20 steps of a transformer with 4 layers, in PyTorch"),
    ("gemm", "--verify", "10 gemm with n = 4096"),
]
# The runs of a short load differ by a third on a shared host. PyTorch takes long to start, so it gets fewer.
RUNS_OF_A_LOAD = 7
RUNS_OF_TRAINING = 3
SWEEPS = {"sweep": ["--sweep", "900"], "solves": ["--sweep", "400", "--whole-solves"]}

Command = list[str | Path]


def output(command: Command) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


class Figures:
    def __init__(self, build: Path, source: Path) -> None:
        self.build = build
        self.readme = source / "README.md"
        self.docs = source / "docs"

    def results(self, part: str) -> Path:
        return self.build / "figures" / f"{part}.json"

    def bench(self, part: str, *options: str, **variables: str) -> None:
        command: Command = [self.build / "bin/plumbline-bench", "--json", self.results(part), *options]
        subprocess.run(command, env=os.environ | variables, check=True)

    def under(self, *subcommand: str) -> Command:
        return [self.build / "bin/plumbline", *subcommand, "--device", "gpu", "--quiet"]

    def measure_sweep(self, part: str) -> None:
        self.bench(part, "--device", "gpu", *SWEEPS[part], "--seed", "3", "--seconds", "600")

    def measure_run(self) -> None:
        times: dict[str, list[float]] = {name: [] for name in CALLS}
        for launcher in ([], self.under("run")):
            for name, _, warm, _ in map(str.split, output([*launcher, self.build / "bin/vendor_speed"]).splitlines()):
                times[name].append(float(warm))
        self.results("run").write_text(json.dumps(times))

    def measure_cost(self) -> None:
        def medians(load: str, options: str) -> list[float]:
            script: Command = [sys.executable, self.readme.parent / "tests/checker/programs/load.py"]
            command = script if load == "training" else [self.build / "tests/checker/load", load]
            # In turns, so that a busy spell of the host slows both.
            runs = [
                [
                    float(output([*launcher, *command]).split()[1])
                    for launcher in ([], self.under("check", *options.split()))
                ]
                for _ in range(RUNS_OF_TRAINING if load == "training" else RUNS_OF_A_LOAD)
            ]
            return [statistics.median(times) for times in zip(*runs, strict=True)]

        times = [medians(load, options) for load, options, _ in LOADS]
        self.results("cost").write_text(json.dumps(times))

    def publish_run(self) -> None:
        times = json.loads(self.results("run").read_text())
        lines = []
        for name, (routine, problem) in CALLS.items():
            alone, ours = times[name]
            lines.append([f"`{routine}`", problem, number(alone, 2), number(ours, 2), number(alone / ours, 2)])
        replace(self.docs / "run.md", "run", markdown(["Call", "Problem", "Alone", "Under `run`", "Gain"], lines))

    def publish_cost(self) -> None:
        lines = []
        ratios = {}
        times = json.loads(self.results("cost").read_text())
        for (load, options, calls), (alone, checked) in zip(LOADS, times, strict=True):
            name = f"`{load}`, with `{options}`" if options else f"`{load}`"
            lines.append([name, calls, number(alone), number(checked), number(checked / alone)])
            if not options:
                ratios[checked / alone] = calls
        heading = ["Load", "Calls", "Alone, ms", "Checked, ms", "Ratio"]
        replace(self.docs / "checker.md", "cost", markdown(heading, lines))
        best, worst = (f"{number(ratio, 2)} times as long ({ratios[ratio]})" for ratio in (min(ratios), max(ratios)))
        replace(
            self.readme,
            "cost",
            f"Under `plumbline check`, the best load that we measure takes {best},\nand the worst {worst}.",
        )

    def publish_headlines(self) -> None:
        table = read(self.results("gpu"))[1]
        sweep = [row for part in SWEEPS for row in read(self.results(part))[1]]
        lines = []
        for operation, (title, name, problem) in HEADLINES.items():
            chosen = [row.speedup for row in table if row.operation == operation and row.speedup > 0]
            drawn = [row.speedup for row in sweep if row.operation == operation]
            (row,) = (row for row in table if row.name == name)
            lines.append(
                [
                    title,
                    *(number(pick(drawn or [0]), 2) for pick in (min, statistics.median)),
                    " to ".join(dict.fromkeys(number(pick(chosen), 2) for pick in (min, max))),
                    f"{problem} in {number(row.ours_us / 1e3, 2)} ms, against {number(row.vendor_us / 1e3, 2)} ms",
                ]
            )
        heading = ["Operation", "Random problems: worst", "Median", "Chosen problems", "For example"]
        losses = f"Of the {len(sweep)} random problems, {sum(not row.met for row in sweep)} run at under"
        replace(
            self.readme,
            "headlines",
            markdown(heading, lines),
            f"{losses} {sweep[0].target_ratio:g} times the vendor's speed.",
        )

    def publish_bench(self, part: str) -> None:
        publish(self.results(part), self.docs / "performance.md", part, sweep=part in SWEEPS)
        if part != "cpu" and all(self.results(needed).exists() for needed in ("gpu", *SWEEPS)):
            self.publish_headlines()

    def parts(self) -> dict[str, tuple[Callable[[], None], Callable[[], None]]]:
        """How each part is measured, and how it is published."""
        threads = {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
        return {
            "gpu": (lambda: self.bench("gpu", "--device", "gpu"), lambda: self.publish_bench("gpu")),
            **{part: (partial(self.measure_sweep, part), partial(self.publish_bench, part)) for part in SWEEPS},
            "run": (self.measure_run, self.publish_run),
            "cost": (self.measure_cost, self.publish_cost),
            "cpu": (lambda: self.bench("cpu", "--device", "cpu", **threads), lambda: self.publish_bench("cpu")),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=["gpu", *SWEEPS, "run", "cost", "cpu"])
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder; the default is build")
    parser.add_argument("--source", type=Path, default=Path(__file__).parents[1], help="the folder of the README")
    parser.add_argument("--only", choices=["measure", "publish"], help="for a GPU that is on another machine")
    options = parser.parse_args()
    figures = Figures(options.build, options.source)
    try:
        (options.build / "figures").mkdir(exist_ok=True)
        for part in options.parts:
            measure, write = figures.parts()[part]
            if options.only != "publish":
                measure()
            if options.only != "measure":
                write()
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"{parser.prog}: error: {error}")


if __name__ == "__main__":
    main()
