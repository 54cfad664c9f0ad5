"""pytest --plumbline, on the CPU device. The command is $PLUMBLINE, or else the one on PATH."""

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
COMMAND = os.environ.get("PLUMBLINE") or shutil.which("plumbline")
CUDA = Path(os.environ.get("PLUMBLINE_CUDA_LIB", "/usr/local/cuda/lib64"))
CHECKED = ["--plumbline", "--plumbline-options=--device cpu --suppressions 'known findings'"]

TESTS = """
    import subprocess, sys
    import pytest
    from vendor_calls import allocate, scale, upload

    NAN = float("nan")

    def test_clean():
        scale(upload([1.0]), 1)

    @pytest.mark.parametrize("n", [2, 3, 1, 4])
    def test_size(n):
        scale(upload([1.0, 2.0]), n)

    shared = upload([NAN])

    @pytest.mark.parametrize("again", [0, 1])
    def test_nan(again):
        scale(shared, 1)

    @pytest.mark.parametrize("again", [0, 1])
    def test_unwritten(again):
        scale(allocate(8), 1)

    def test_suppressed():
        scale(upload([1.0]), 2)

    def test_child():
        subprocess.run([sys.executable, "-c", "from vendor_calls import *; scale(upload([1.0]), 2)"])

    @pytest.mark.xfail
    def test_expected_to_fail():
        scale(upload([1.0]), 2)
        assert False

    def test_fails_anyway():
        scale(upload([1.0]), 2)
        assert 1 == 2

    @pytest.fixture
    def bad_ending():
        yield
        scale(upload([1.0]), 2)

    def test_fixture(bad_ending):
        pass

    def test_clean_at_last():
        scale(upload([1.0]), 1)

"""
OUTCOMES = {
    "test_size[3]": "is 3 elements",
    "test_size[4]": "is 4 elements",
    "test_nan[0]": "warning[non-finite]",
    "test_nan[1]": "warning[non-finite]",
    "test_unwritten[0]": "error[uninitialized-input]",
    "test_unwritten[1]": "error[uninitialized-input]",
    "test_child": "error[out-of-bounds]",
    "test_expected_to_fail": "--> test_model.py:32 in test_expected_to_fail",
    "test_fails_anyway": "assert 1 == 2",
    "test_fixture": "in bad_ending",
}


@unittest.skipIf(sys.version_info < (3, 11), "Python lines need Python 3.11")
@unittest.skipUnless(importlib.util.find_spec("pytest"), "pytest is not installed")
@unittest.skipUnless(COMMAND and (CUDA / "libcublas.so").exists(), "the checker or the CUDA toolkit is missing")
class Plugin(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        (self.folder / "known findings").write_text("out-of-bounds * test_suppressed\n")
        (self.folder / "pytest.ini").write_text("[pytest]\naddopts = -p pytest_plumbline --junitxml results.xml\n")
        folders = [ROOT / "bindings/python", ROOT / "tests/checker/python/installed/site-packages"]
        self.environment = os.environ | {
            "PATH": os.pathsep.join([str(Path(COMMAND).parent), os.environ["PATH"]]),
            "PYTHONPATH": os.pathsep.join(filter(None, [*map(str, folders), os.environ.get("PYTHONPATH")])),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }

    def python(self, tests, *words):
        (self.folder / "test_model.py").write_text(textwrap.dedent(tests).lstrip())
        command = [sys.executable, *words]
        return subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True, timeout=300
        )

    def assert_outcomes(self, run):
        cases = list(ElementTree.parse(self.folder / "results.xml").iter("testcase"))
        failed = {case.get("name"): part.text for case in cases for part in case if part.tag in ("failure", "error")}
        self.assertEqual((run.returncode, len(cases), failed.keys()), (1, 15, OUTCOMES.keys()), run.stdout + run.stderr)
        for name, text in OUTCOMES.items():
            self.assertIn(text, failed[name])
        self.assertIn("in test_fails_anyway", run.stdout)
        self.assertNotIn("-->", run.stderr, "what a test has shown is not printed again")
        self.assertIn("calls checked", run.stderr)

    def test_exactly_the_tests_that_cause_findings_fail(self):
        self.assert_outcomes(self.python(TESTS, "-m", "pytest", *CHECKED))

    @unittest.skipUnless(importlib.util.find_spec("xdist"), "pytest-xdist is not installed")
    def test_the_same_in_parallel(self):
        self.assert_outcomes(self.python(TESTS, "-m", "pytest", "-p", "xdist.plugin", "-n", "2", *CHECKED))

    def test_a_finding_outside_the_tests_fails_the_run_and_no_test(self):
        tests = "from vendor_calls import *\nscale(upload([1.0]), 2)\ndef test_nothing(): pass\n"
        run = self.python(tests, "-m", "pytest", *CHECKED)
        self.assertEqual(run.returncode, 1)
        self.assertIn("1 passed", run.stdout)
        self.assertIn("--> test_model.py:2 in <module>", run.stderr)

    def test_without_the_option_nothing_changes(self):
        run = self.python("import os\ndef test_it(): assert 'PLUMBLINE_SESSION' not in os.environ\n", "-m", "pytest")
        self.assertEqual((run.returncode, run.stderr), (0, ""), run.stdout)

    def test_refusals(self):
        run = self.python("", "-c", "import pytest, sys; sys.exit(pytest.main(['--plumbline']))")
        self.assertEqual(run.returncode, 4)
        self.assertIn("run that under 'plumbline check'", run.stderr)
        run = self.python("", "-m", "pytest", "--plumbline", "--plumbline-options=--json 'a")
        self.assertEqual(run.returncode, 4)
        self.assertIn("No closing quotation", run.stderr)


if __name__ == "__main__":
    unittest.main()
