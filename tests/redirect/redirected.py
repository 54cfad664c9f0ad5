"""Runs programs under `plumbline run`, and reads its summary."""

import os
import re
import subprocess
import unittest
from collections import Counter
from pathlib import Path

PLUMBLINE = os.environ["PLUMBLINE"]
PROGRAMS = Path(os.environ["PLUMBLINE_TEST_PROGRAMS"])
SCENARIOS = PROGRAMS / "vendor_scenarios"


def execute(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


HAS_GPU = execute(PLUMBLINE, "run", "--device", "gpu", "true").returncode == 0


def verdicts(summary):
    """{"replaced" or a reason: {routine: calls}}"""
    found = {}
    for line in summary.splitlines():
        if match := re.fullmatch(r"plumbline: (?:replaced|left) \d+ calls? \((.*?)\)(?: to the vendor: (.*))?", line):
            found[match[2] or "replaced"] = Counter({name: int(n) for name, n in re.findall(r"(\w+) x(\d+)", match[1])})
    return found


def every_form(calls, *routines, generations=("", "_64")):
    return {f"cublas{t}{routine}{suffix}": calls for t in "SDCZ" for routine in routines for suffix in generations}


class Contracts:
    """What holds on either device. The scenarios check their own results; these tests add who computed them."""

    device = ""

    def run_scenarios(self, *names, options=("--always",)):
        run = execute(PLUMBLINE, "run", "--device", self.device, *options, SCENARIOS, *names)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        return verdicts(run.stderr)

    def test_band_products(self):
        # The legacy API shares its names with the one that takes a handle.
        calls = every_form(12, "gbmv") | every_form(24, "gbmv", generations=[""])
        self.assertEqual(self.run_scenarios("band_products"), {"replaced": calls})

    def test_additions(self):
        self.assertEqual(self.run_scenarios("additions"), {"replaced": every_form(12, "geam")})

    def test_triangular_solves(self):
        calls = every_form(12, "trsm", "trsv") | every_form(24, "trsm", "trsv", generations=[""])
        self.assertEqual(self.run_scenarios("triangular_solves"), {"replaced": calls})

    def test_a_zero_pivot_is_no_error_then_or_later(self):
        found = self.run_scenarios("zero_pivots", "least_squares")
        fits = {f"cusolverDn{precisions}gels": 1 for precisions in ["SS", "DD", "DS", "CC", "ZZ", "ZC"]}
        solves = found["replaced" if self.device == "gpu" else "rank-deficient or not finite"].pop("cublasDtrsm")
        self.assertEqual((solves, found["replaced"]), (2, fits))

    def test_hard_least_squares_go_to_the_vendor(self):
        self.assertEqual(
            self.run_scenarios("hard_least_squares"),
            {
                "rank-deficient or not finite": {"cusolverDnDDgels": 2},
                "invalid or overlapping arguments": {"cusolverDnDDgels": 1},
            },
        )

    def test_invalid_arguments_go_to_the_vendor(self):
        invalid = {"cublasDgbmv": 4, "cublasDgeam": 1, "cublasDtrsm": 1, "cublasDtrsv": 2}
        self.assertEqual(
            self.run_scenarios("blas_refusals"),
            {
                "invalid or overlapping arguments": invalid,
                "no faster at that size": {"cublasDgbmv": 1},
                "replaced": {"cublasDtrsv": 1},
            },
        )

    def test_scalars_on_the_device_are_read_in_stream_order(self):
        found = self.run_scenarios("blas_stream_order")
        # The CPU device keeps the calls that have to wait in a stream for itself.
        held = found.pop("a form that only the vendor has", Counter()) if self.device == "cpu" else Counter()
        self.assertEqual(list(found), ["replaced"])
        self.assertEqual(found["replaced"] + held, {"cublasDgbmv": 2, "cublasDtrsm": 2})

    def test_threads(self):
        self.assertEqual(self.run_scenarios("threads"), {"replaced": {"cublasDgbmv": 4, "cublasDtrsm": 4}})

    def test_sparse_products(self):
        self.assertEqual(self.run_scenarios("sparse_products"), {"replaced": {"cusparseSpMV": 48}})

    def test_a_rewritten_matrix_is_never_stale(self):
        self.assertEqual(self.run_scenarios("sparse_rewrites"), {"replaced": {"cusparseSpMV": 6}})

    def test_other_sparse_forms_go_to_the_vendor(self):
        self.assertEqual(
            self.run_scenarios("sparse_other_forms"),
            {
                "a form that only the vendor has": {"cusparseSpMV": 2},
                "invalid or overlapping arguments": {"cusparseSpMV": 1},
            },
        )

    def test_sizes_decide_without_always(self):
        found = self.run_scenarios("additions", "least_squares", options=())
        self.assertEqual(found["no faster at that size"], every_form(12, "geam"))
        self.assertEqual(found["replaced"].total(), 6)


needs_gpu = unittest.skipUnless(HAS_GPU, "no GPU")
