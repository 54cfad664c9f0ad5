"""A scratch folder for each test. The scripts in the folders below append this one to sys.path."""

import tempfile
import unittest
from pathlib import Path


class WithFolder(unittest.TestCase):
    """Each test has an empty `self.folder`."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
