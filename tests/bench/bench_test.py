"""plumbline-bench on the CPU, and the script that publishes its results. No test depends on a time."""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path
from xml.etree import ElementTree

sys.path.append(str(Path(__file__).resolve().parents[1]))
from scratch import WithFolder

PUBLISH = Path(__file__).parents[2] / "bench" / "publish.py"


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def bench(*arguments):
    return run(os.environ["PLUMBLINE_BENCH"], "--device", "cpu", "--repeats", "1", *arguments)


class Bench(WithFolder):
    def setUp(self):
        super().setUp()
        self.results = self.folder / "results.json"
        self.page = self.folder / "page.md"
        self.page.write_text("before\n<!-- cpu -->\nstale\n<!-- end cpu -->\nafter\n")

    def measure(self, *arguments):
        done = bench("--json", self.results, *arguments)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return json.loads(self.results.read_text())["rows"]

    def publish(self, *arguments):
        return run(sys.executable, PUBLISH, self.results, self.page, "cpu", *arguments)

    def test_rows_reach_the_page(self):
        names = ["lstsq-small", "solve-8k-1", "band-4m-4", "transpose-odd", "csr-70k"]
        rows = self.measure(*names)
        self.assertEqual([row["name"] for row in rows], names)
        for row in rows:
            self.assertLess(row["error"], 1e-10)
            self.assertGreater(min(row["ours_us"], row["vendor_us"], row["floor_us"]), 0)
        self.assertEqual(self.publish().returncode, 0)
        self.assertRegex(self.page.read_text(), r"(?s)^before\n<!-- cpu -->\nMeasured.*csr-70k.*our set-up.*\nafter\n$")
        labels = [element.text for element in ElementTree.parse(self.page.with_name("cpu.svg")).iter()]
        self.assertLessEqual(set(names), set(labels))

    def test_sweep_agrees_with_the_vendor(self):
        self.assertEqual(len(self.measure("--sweep", "24", "--seconds", "250")), 24)
        self.assertEqual(self.publish("--sweep").returncode, 0)
        self.assertIn("| solve | 8 |", self.page.read_text())

    def test_whole_solves_agree_with_the_vendor(self):
        rows = self.measure("--sweep", "10", "--whole-solves", "--seconds", "250")
        self.assertGreaterEqual(len({row["operation"] for row in rows}), 8)

    def test_wrong_results_are_not_published(self):
        self.results.write_text(json.dumps({"rows": [{"name": "band-4m-4", "right": False}]}))
        self.assertIn("band-4m-4 failed", self.publish().stderr)
        self.assertIn("stale", self.page.read_text())

    def test_mistakes_are_usage_errors(self):
        for arguments, words in [(["sovle"], "no problem is named 'sovle'"), (["--json", "/"], "cannot write")]:
            done = bench(*arguments)
            self.assertEqual(done.returncode, 2)
            self.assertIn(words, done.stderr)


if __name__ == "__main__":
    unittest.main()
