"""Runs each scenario of scenarios/ with and without its fault."""

import ctypes
import os
import re
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from checking import DEVICE, HERE, PROGRAMS, WITHOUT_LT, check, needs_device

SCENARIO = re.compile(r'^(?:LEGAL|FAULT)\((\w+)(?:,\s*"(.*?)",\s*"(.*?)",\s*"(.*?)")?\)', re.MULTILINE)


def scenarios():
    for path in sorted((HERE / "scenarios").glob("*.cpp")):
        text = path.read_text()
        for match in SCENARIO.finditer(text):
            line = text.count("\n", 0, text.find("<- here", match.end())) + 1
            yield match[1], match[2] and (match[2], match[3], path.name, line), match[4], "cublasLt" in text


@needs_device
class Rules(unittest.TestCase):
    def run_all(self, chosen, mode):
        def run(scenario):
            name, *_, needs_lt = scenario
            return check(PROGRAMS / "scenarios", name, mode, env=None if needs_lt else WITHOUT_LT)

        with ThreadPoolExecutor(min(8, os.cpu_count())) as pool:
            return zip(chosen, pool.map(run, chosen), strict=True)

    def test_correct_programs_are_silent(self):
        for (name, *_), run in self.run_all(list(scenarios()), "fixed"):
            with self.subTest(name):
                self.assertEqual((run.code, run.faults), (0, []), run.stdout + run.stderr)
                self.assertGreater(run.report["calls_checked"], 0)

    def test_each_fault_is_one_finding(self):
        for (name, expected, words, _), run in self.run_all([s for s in scenarios() if s[1]], "faulty"):
            with self.subTest(name):
                found = [(f["rule"], f["routine"], Path(f["file"]).name, f["line"]) for f in run.faults]
                self.assertEqual(found, [expected], run.stderr)
                self.assertIn(words, run.stderr)
                self.assertTrue(run.faults[0]["fix"])
                if DEVICE == "cpu":
                    self.assertEqual(run.code, int(run.faults[0]["severity"] == "error"), run.stdout)

    def test_verify_reads_no_descriptor_at_a_launch_of_a_graph(self):
        run = check(PROGRAMS / "scenarios", "a_graph_outlives_its_descriptor", "fixed", options=["--verify"])
        self.assertEqual((run.code, run.faults), (0, []), run.stdout + run.stderr)

    def test_verify_blames_no_call_that_failed_or_was_cut_short(self):
        for name in "pencil_whose_info_the_host_can_read", "indefinite_pencil_for_jacobi", "batches_with_one_sweep":
            with self.subTest(name):
                run = check(PROGRAMS / "scenarios", name, "fixed", options=["--verify"], env=WITHOUT_LT)
                self.assertEqual((run.code, run.faults), (0, []), run.stdout + run.stderr)

    def test_a_known_bug_is_reported_in_the_versions_that_have_it(self):
        library = ctypes.CDLL(str(Path(os.environ["PLUMBLINE_CUDA_LIB"], "libcusparse.so")))
        version = [ctypes.c_int() for _ in range(3)]
        for which, part in enumerate(version):
            library.cusparseGetProperty(which, ctypes.byref(part))
        version = tuple(part.value for part in version)
        for name, is_affected in [
            ("a_million_columns", (12, 6, 3) <= version < (12, 7, 3)),
            ("negative_entry_to_compress", version == (12, 6, 3)),
        ]:
            with self.subTest(name):
                run = check(PROGRAMS / "scenarios", name, "faulty", env=WITHOUT_LT)
                self.assertEqual([f["rule"] for f in run.faults], ["known-bug"] * is_affected, run.stderr)
                for finding in run.faults:
                    self.assertIn("in cuSPARSE {}.{}.{} can ".format(*version), finding["message"])

    def test_band_packings_over_many_matrices(self):
        for packing in ("lapack", "diagonals", "left-aligned-diagonals", "wrong-end"):
            with self.subTest(packing):
                run = check(sys.executable, "-B", HERE / "programs/random_bands.py", packing, env=WITHOUT_LT)
                found = [(finding["rule"], finding["count"]) for finding in run.faults]
                self.assertEqual(found, [] if packing == "lapack" else [("band-layout", int(run.stdout))], run.stderr)

    def test_types_over_many_arrays(self):
        program = sys.executable, "-B", HERE / "programs/random_types.py"
        self.assertEqual(check(*program, "right", env=WITHOUT_LT).faults, [])
        run = check(*program, "wrong", env=WITHOUT_LT)
        (finding,) = run.faults
        self.assertEqual(finding["rule"], "type-mismatch")
        # Small integers are round numbers in either reading, and are then left alone.
        self.assertGreaterEqual(finding["count"], int(run.stdout) * 2 // 3)


if __name__ == "__main__":
    unittest.main()
