"""The types that cross the library's boundary are laid out as in each release."""

import shutil
import subprocess
import unittest

from release import CXX, HERE, RELEASES, SOURCE, ReleaseTest

# A type that has a new name in symbols is a new type. The old one lives on in the old symbols.
RENAMED = "".join(
    f"[suppress_function]\nchange_kind = {kind}-function\nsymbol_name_regexp = .*\n" for kind in ("added", "deleted")
)


@unittest.skipUnless(shutil.which("abidiff"), "abidiff is not installed")
class Layouts(ReleaseTest):
    def describe(self, tree, name):
        library = self.folder / f"{name}.so"
        self.shell(*CXX, "-g", "-shared", "-fPIC", "-I", tree / "include", HERE / "boundary.cpp", "-o", library)
        return library

    def changes(self, old, new):
        suppressions = self.folder / "renamed.abignore"
        suppressions.write_text(RENAMED)
        command = ["abidiff", "--no-default-suppression", "--no-unreferenced-symbols", "--suppressions", suppressions]
        run = subprocess.run([*command, old, new], capture_output=True, text=True, check=False)
        return run.stdout + run.stderr if run.returncode else ""

    def test_no_layout_has_changed(self):
        today = self.describe(SOURCE, "today")
        for release in RELEASES:
            tree = self.unpack(release)
            released = self.describe(tree, release.name)
            self.assertEqual(self.changes(released, today), "", release.name)

        with self.subTest("a member in what was padding would be noticed"):
            header = tree / "include/plumbline/detail/dense.hpp"
            header.write_text(header.read_text().replace("bool conjugated = false;", "bool conjugated, added{};"))
            self.assertIn("bool added", self.changes(released, self.describe(tree, "changed")))


if __name__ == "__main__":
    unittest.main()
