"""Every contract against the manuals' array sizes, and every routine's result against NumPy's."""

import collections
import json
import re
import subprocess
import sys
import unittest

from checking import DEVICE, HERE, PLUMBLINE, check, needs_device


def make_calls(mode, device=DEVICE):
    run = check(sys.executable, "-B", HERE / "contracts/calls.py", mode, device, device=device)
    assert run.stdout.rstrip().endswith("}"), run.stderr[-3000:]
    return run, json.loads(run.stdout.splitlines()[-1])


@needs_device
class Contracts(unittest.TestCase):
    maxDiff = None

    def test_valid_calls_are_silent_and_right(self):
        run, outcome = make_calls("valid")
        self.assertEqual([finding["message"] for finding in run.faults], [])
        self.assertEqual(outcome["wrong"], [])
        self.assertEqual(run.report["calls_unchecked"], {})
        coverage = subprocess.run([PLUMBLINE, "coverage"], capture_output=True, text=True, check=True).stdout
        listed = re.findall(r" (cu(?:blas|solver|sparse)\w+)", re.sub(r".*not checked.*", "", coverage))
        missed = {name for name in listed if not re.search("_analysis|_preprocess|_updateMatrix|csrmv", name)}
        self.assertEqual(missed - set(outcome["routines"]), set())

    def test_each_array_one_element_short_is_reported(self):
        run, made = make_calls("short", "cpu")  # A GPU would go on to run them.
        reported = collections.Counter()
        for finding in run.faults:
            self.assertIn(finding["rule"], ("out-of-bounds", "short-workspace"), finding["message"])
            reported[finding["routine"]] += finding["count"]
        self.assertEqual(dict(reported), made)


if __name__ == "__main__":
    unittest.main()
