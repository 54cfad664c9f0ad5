"""bench/figures.py writes recorded results into a copy of the manual."""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).parents[2]
sys.path.append(str(SOURCE / "bench"))

from figures import CALLS, HEADLINES, LOADS  # noqa: E402


def results(*speedups):
    common = {"problem": "", "ours_us": 1000, "floor_us": 1, "target": "vendor", "target_ratio": 0.9, "right": True}
    rows = [
        common
        | {"name": name if k == 0 else f"{operation}-{k}", "operation": operation}
        | {"vendor_us": 1000 * speedup, "met": speedup > 0.9}
        for operation, (_, name, _) in HEADLINES.items()
        for k, speedup in enumerate(speedups)
    ]
    return {"device": "", "libraries": "", "copy_bytes_per_second": 1, "dgemm_flops": 1, "rows": rows}


class Figures(unittest.TestCase):
    def test_the_readme_gives_the_worst_beside_the_best(self):
        parts = {
            "gpu": results(7, 20),
            "sweep": results(3, 0.5),
            "solves": results(9),
            "run": {name: [90, 30] for name in CALLS},
            "cost": [[10, 80 if options else {"fresh": 60, "gemv": 11}.get(load, 20)] for load, options, _ in LOADS],
        }
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            shutil.copytree(SOURCE / "docs", folder / "docs")
            shutil.copy(SOURCE / "README.md", folder)
            (folder / "figures").mkdir()
            for part, content in parts.items():
                (folder / "figures" / f"{part}.json").write_text(json.dumps(content))
            options = ["--only", "publish", "--build", folder, "--source", folder]
            subprocess.run([sys.executable, "-B", SOURCE / "bench/figures.py", *parts, *options], check=True)
            readme = (folder / "README.md").read_text()
            self.assertIn("| Band product | 0.50 | 3.0 | 7.0 to 20 |", readme)
            self.assertIn(f"Of the {3 * len(HEADLINES)} random problems, {len(HEADLINES)} run", readme)
            self.assertRegex(readme, r"takes 1\.1 times as long \(200 gemv.*\n.*worst 6\.0 times .* ever new operands")
            self.assertIn("| 90 | 30 | 3.0 |", (folder / "docs/run.md").read_text())
            self.assertIn("| 10.0 | 80.0 | 8.00 |", (folder / "docs/checker.md").read_text())


if __name__ == "__main__":
    unittest.main()
