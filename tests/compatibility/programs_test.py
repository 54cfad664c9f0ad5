"""Programs that were built with a release's headers link and pass with today's library."""

import os
import unittest
from pathlib import Path

from release import CXX, HERE, RELEASES, ReleaseTest

LIBRARY = Path(os.environ["LIBRARY"])


class Programs(ReleaseTest):
    def test_no_symbol_is_gone(self):
        exported = set(self.shell("nm", "--dynamic", "--defined-only", "--format=just-symbols", LIBRARY).split())
        for release in RELEASES:
            gone = sorted(set((release / "symbols.txt").read_text().split()) - exported)
            self.assertFalse(gone and self.shell("c++filt", *gone), f"{release.name} exported these")

    def test_the_name_of_the_library_stays(self):
        self.assertIn("[libplumbline.so.0]", self.shell("readelf", "--dynamic", LIBRARY))

    def test_programs_pass(self):
        for release in RELEASES:
            tree = self.unpack(release)
            for compiler, source in [
                (CXX, tree / "examples/api_tour.cpp"),
                (CXX, HERE / "returned_by_value.cpp"),
                ([os.environ["CC"]], tree / "examples/five_problems.c"),
            ]:
                with self.subTest(release=release.name, source=source.name):
                    linked = [LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}", "-lm"]
                    self.shell(*compiler, "-I", tree / "include", source, *linked, "-o", tree / "program")
                    self.shell(tree / "program")


if __name__ == "__main__":
    unittest.main()
