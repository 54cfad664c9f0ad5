"""Runs Python programs under the checker, with the stand-ins for the frameworks in python/installed."""

import sys
import textwrap
from pathlib import Path

from checking import HERE, WITHOUT_LT, check, needs_device

sys.path.append(str(HERE.parent))
from scratch import WithFolder

PACKAGES = HERE / "python/installed/site-packages"


def line_of(mark, path):
    (number,) = [n for n, text in enumerate(Path(path).read_text().splitlines(), 1) if text.endswith(f"# <- {mark}")]
    return number


@needs_device
class ScriptTest(WithFolder):
    environment = WITHOUT_LT | {"PYTHONPATH": str(PACKAGES), "PYTHONDONTWRITEBYTECODE": "1"}

    def write(self, text, name="train.py"):
        self.script = self.folder / name
        self.script.parent.mkdir(parents=True, exist_ok=True)
        self.script.write_text(textwrap.dedent(text).lstrip())
        return self.script

    def python(self, *words, interpreter=sys.executable, **keywords):
        return check(interpreter, *words, **{"env": self.environment, "cwd": self.folder, **keywords})

    def assert_found(self, run, *expected):
        """Each is a rule, a severity and the mark of a line in the last script written."""
        wanted = [(rule, severity, self.script, line_of(mark, self.script)) for rule, severity, mark in expected]
        found = [(f["rule"], f["severity"], Path(f["file"]), f["line"]) for f in run.faults]
        self.assertEqual(found, wanted, run.stderr)
        self.assertNotIn("Traceback", run.stderr)
