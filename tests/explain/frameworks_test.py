"""--verify finds nothing wrong in what PyTorch computes on a GPU."""

import importlib.util
import sys
import unittest
from pathlib import Path

from command_test import HERE, check, each, needs_device


@needs_device
@unittest.skipIf(importlib.util.find_spec("torch") is None, "torch is not installed")
class PyTorch(unittest.TestCase):
    def test_no_result_is_called_wrong(self):
        hard = Path(__file__).with_name("hard_workout.py")
        workouts = [(hard, part) for part in ("products", "float32", "float64", "complex64")]
        workouts.append((HERE / "workouts/pytorch_workout.py",))
        for workout, outcome in each(
            lambda *words: check(sys.executable, "-B", *words, options=["--verify"]), workouts
        ):
            with self.subTest(workout):
                self.assertEqual([f["message"] for f in outcome.faults if f["severity"] == "error"], [])
                self.assertEqual(outcome.code, 0, outcome.stderr[-3000:])
                self.assertGreater(outcome.report["calls_verified"], outcome.report["calls_checked"] / 2)


if __name__ == "__main__":
    unittest.main()
