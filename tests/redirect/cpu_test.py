"""`plumbline run` on the CPU device, where the checker's emulation stands in for the vendor; and the slow-call note."""

import json
import signal
import tempfile
import unittest

from redirected import PLUMBLINE, SCENARIOS, Contracts, execute


class OnCpu(Contracts, unittest.TestCase):
    device = "cpu"

    def test_captured_calls_stay_in_their_graph(self):
        found = self.run_scenarios("blas_graph", "sparse_graph")
        self.assertEqual(found["replaced"], {"cusparseSpMV": 1})


class Command(unittest.TestCase):
    def test_the_output_and_exit_code_are_the_programs(self):
        run = execute(PLUMBLINE, "run", "sh", "-c", 'echo "$1"; exit 7', "sh", "--quiet")
        self.assertEqual((run.returncode, run.stdout), (7, "--quiet\n"))
        self.assertIn("replaced 0 calls: no gbmv, geam, trsm, trsv, gels or SpMV call was seen", run.stderr)

    def test_child_processes_add_up_and_survive_a_crash(self):
        script = '"$0" small_calls; "$0" small_calls; kill -SEGV $$'
        run = execute(PLUMBLINE, "run", "--always", "sh", "-c", script, SCENARIOS)
        self.assertEqual(run.returncode, -signal.SIGSEGV)
        self.assertIn("plumbline: replaced 4 calls (cublasDgbmv x2, cublasDtrsm x2)\n", run.stderr)

    def test_quiet(self):
        run = execute(PLUMBLINE, "run", "--quiet", SCENARIOS, "small_calls")
        self.assertEqual((run.returncode, run.stderr), (0, ""))

    def test_usage_errors(self):
        for arguments in [[], ["--fast", "true"], ["/no/such/program"]]:
            self.assertEqual(execute(PLUMBLINE, "run", *arguments).returncode, 2, arguments)


class SlowCall(unittest.TestCase):
    def findings(self, *scenarios):
        with tempfile.NamedTemporaryFile() as report:
            run = execute(PLUMBLINE, "check", "--strict", "--json", report.name, SCENARIOS, *scenarios)
            self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
            return json.load(report)["findings"]

    def test_a_long_band_product_gets_the_note(self):
        (note,) = self.findings("long_band_product")
        self.assertEqual((note["rule"], note["severity"], note["routine"]), ("slow-call", "note", "cublasDgbmv"))
        self.assertIn("plumbline run", note["fix"])

    def test_small_calls_get_none(self):
        self.assertEqual(self.findings("small_calls", "additions"), [])


if __name__ == "__main__":
    unittest.main()
