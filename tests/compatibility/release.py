"""The record of each release: a folder, named by its version, with its exported symbols, headers and examples."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent
SOURCE = Path(os.environ["SOURCE_DIR"])
RELEASES = sorted(path.parent for path in HERE.glob("*/symbols.txt"))
CXX = [os.environ["CXX"], "-std=c++20"]


class ReleaseTest(unittest.TestCase):
    def setUp(self):
        self.assertTrue(RELEASES)
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def shell(self, *command):
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, f"{command}\n{run.stdout}\n{run.stderr}")
        return run.stdout

    def unpack(self, release):
        tree = self.folder / release.name
        tree.mkdir()
        self.shell("tar", "xf", release / "sources.tar.gz", "-C", tree)
        return tree
