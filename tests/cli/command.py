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


SPARSE = "%%MatrixMarket matrix coordinate real general\n"


def array(rows):
    """The text of a matrix that is given as on paper."""
    values = [value for column in zip(*rows, strict=True) for value in column]
    is_complex = any(isinstance(value, complex) for value in values)
    lines = [f"{value.real} {value.imag}" if is_complex else str(value) for value in values]
    banner = f"%%MatrixMarket matrix array {'complex' if is_complex else 'real'} general"
    return "\n".join([banner, f"{len(rows)} {len(rows[0])}", *lines, ""])


class FileTest(CommandTest):
    def files(self, **texts):
        for name, text in texts.items():
            (self.folder / name).write_text(text if isinstance(text, str) else array(text))

    def assert_refused(self, arguments, *phrases, **options):
        run = self.run_command(*arguments, code=2, **options)
        self.assertFalse(run.stdout)
        for phrase in phrases:
            self.assertIn(phrase, run.stderr)

    def assert_result(self, arguments, rows, *facts):
        wanted = array(rows).splitlines()
        for device in DEVICES:
            run = self.run_command(*arguments, "--device", device)
            lines = run.stdout.splitlines()
            self.assertEqual(lines[:2], wanted[:2])
            for got, value in zip(" ".join(lines[2:]).split(), " ".join(wanted[2:]).split(), strict=True):
                self.assertAlmostEqual(float(got), float(value), places=12)
            for fact in (f"device: {device}", *facts):
                self.assertIn(fact, run.stderr)
