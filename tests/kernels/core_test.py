"""The programs in core/: what runs, what is found, and what is refused."""

import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "checker"))

from checking import DEVICE, PLUMBLINE, WITHOUT_LT, check, needs_device  # noqa: E402

FAULTS = HERE / "core/faults.cu"


@needs_device
class CorrectPrograms(unittest.TestCase):
    """On a GPU nvcc builds them, which shows that they expect the right values."""

    def test_each_passes_its_own_tests(self):
        for name in "language", "threads", "waiting", "runtime":
            with self.subTest(name):
                run = check(HERE / f"core/{name}.cu", "--extended-lambda", "-w")
                self.assertEqual((run.code, run.stdout, run.faults), (0, "0 failures\n", []), run.stderr)


class Faults(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.program = Path(folder.name, "faults")
        subprocess.run([PLUMBLINE, "nvcc", FAULTS, "-lcublas", "-o", cls.program], check=True)

    def marked(self, pattern):
        lines = enumerate(FAULTS.read_text().splitlines(), 1)
        found = [(number, *match.groups()) for number, text in lines if (match := re.search(pattern, text))]
        self.assertTrue(found)
        return found

    def run_program(self, *words):
        return check(self.program, *words, device="auto", env=WITHOUT_LT)

    def test_the_fixed_forms_get_no_finding(self):
        run = self.run_program()
        self.assertEqual((run.code, run.stdout, run.report["findings"]), (0, "cudaSuccess\n", []), run.stderr)

    def test_each_mistake_is_found_at_its_line(self):
        for line, name, severity, rule, routine, words in self.marked(r"<- (\w+): (\w+) (\S+) (\w+): (.*)"):
            with self.subTest(name):
                run = self.run_program(name)
                found = [(f["severity"], f["rule"], f["routine"], f["file"], f["line"]) for f in run.faults]
                self.assertEqual(found, [(severity, rule, routine, str(FAULTS), line)], run.stderr)
                self.assertIn(words, run.stderr)
                self.assertTrue(run.faults[0]["fix"])
                self.assertEqual(
                    (run.code, run.stdout == "cudaSuccess\n"), (1, False) if severity == "error" else (0, True)
                )

    def test_what_cannot_run_is_refused_at_its_line(self):
        for line, name, words in self.marked(r"<- (\w+): refused: (.*)"):
            with self.subTest(name):
                run = self.run_program(name)
                self.assertEqual((run.code, run.stdout), (2, ""))
                self.assertRegex(run.stderr, f"{words}.*\n.*faults.cu:{line} ")

    def test_the_manual_shows_the_examples_report(self):
        run = check(HERE.parents[1] / "examples/faulty/own_kernel.cu", device="cpu")
        self.assertEqual((run.code, run.stdout), (1, ""))
        self.assertIn(run.stderr, (HERE.parents[1] / "docs/kernels.md").read_text())

    def test_without_the_checker_the_program_says_how_to_run_it(self):
        done = subprocess.run([self.program], capture_output=True, text=True, env=WITHOUT_LT)
        self.assertEqual(done.returncode, 2)
        self.assertIn("plumbline check", done.stderr)


if __name__ == "__main__":
    unittest.main(defaultTest=None if DEVICE == "cpu" else "CorrectPrograms")
