"""The record of each release: a folder, named by its version, with its exported symbols, headers and examples."""

import os
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
from scratch import WithFolder

HERE = Path(__file__).parent
SOURCE = Path(os.environ["SOURCE_DIR"])
RELEASES = sorted(path.parent for path in HERE.glob("*/symbols.txt"))
CXX = [os.environ["CXX"], "-std=c++20"]


class ReleaseTest(WithFolder):
    def setUp(self):
        self.assertTrue(RELEASES)
        super().setUp()

    def shell(self, *command):
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, f"{command}\n{run.stdout}\n{run.stderr}")
        return run.stdout

    def unpack(self, release):
        tree = self.folder / release.name
        tree.mkdir()
        self.shell("tar", "xf", release / "sources.tar.gz", "-C", tree)
        return tree
