"""Runs the plumbline command named by $PLUMBLINE in a scratch folder."""

import os
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
from scratch import WithFolder

PLUMBLINE = os.environ["PLUMBLINE"]


def find_devices():
    probe = "%%MatrixMarket matrix array real general\n1 1\n1\n"
    run = subprocess.run([PLUMBLINE, "transpose", "-"], input=probe, capture_output=True, text=True, check=True)
    return ["cpu", "gpu"] if "device: gpu" in run.stderr else ["cpu"]


DEVICES = find_devices()


class CommandTest(WithFolder):
    def run_command(self, *arguments, code=0, **options):
        options.setdefault("stdout", subprocess.PIPE)
        run = subprocess.run(
            [PLUMBLINE, *arguments], cwd=self.folder, stderr=subprocess.PIPE, text=True, timeout=120, **options
        )
        self.assertEqual(run.returncode, code, run.stderr)
        return run
