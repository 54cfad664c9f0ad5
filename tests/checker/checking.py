"""Runs programs under `plumbline check`, on the device that PLUMBLINE_TEST_DEVICE names."""

import json
import os
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

PLUMBLINE = os.environ["PLUMBLINE"]
PROGRAMS = Path(os.environ.get("PLUMBLINE_TEST_PROGRAMS", "."))
DEVICE = os.environ.get("PLUMBLINE_TEST_DEVICE", "cpu")
HERE = Path(__file__).resolve().parent

needs_device = unittest.skipIf(DEVICE == "gpu" and not Path("/dev/nvidiactl").exists(), "there is no GPU")

# cuBLASLt's constructors take twice as long as all else in a short run, and the CPU device needs only its descriptors.
# This is the environment for a program that makes none. A call into the empty library would crash it.
WITHOUT_LT = dict(os.environ)
if DEVICE == "cpu":
    folders = [str(PROGRAMS.resolve().parent / "checker/empty"), os.environ.get("LD_LIBRARY_PATH")]
    WITHOUT_LT["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, folders))


@dataclass
class Run:
    code: int
    stdout: str
    stderr: str
    report: dict

    @property
    def faults(self):
        """The errors and warnings."""
        return [finding for finding in self.report["findings"] if finding["severity"] != "note"]


def check(*command, options=(), device=DEVICE, **keywords):
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "report.json")
        words = [PLUMBLINE, "check", "--device", device, "--json", path, *options, "--", *command]
        done = subprocess.run(words, capture_output=True, text=True, errors="replace", timeout=600, **keywords)
        text = path.read_text() if path.exists() else ""
        return Run(done.returncode, done.stdout, done.stderr, json.loads(text) if text else {})
