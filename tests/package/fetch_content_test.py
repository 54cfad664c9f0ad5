"""The latest commit as part of a user's project, without CUDA.

The other tests have compiled the library already. So this compiles the user's programs and the model, and plans the
rest. With PLUMBLINE_TEST_REBUILD=1 it builds and runs everything.
"""

import os
import unittest

from project import SOURCE, ProjectTest


@unittest.skipUnless((SOURCE / ".git").exists(), "this is not a git checkout")
class Fetched(ProjectTest):
    def test_without_cuda(self):
        commit = self.shell("git", "-C", SOURCE, "rev-parse", "HEAD").strip()
        log = self.configure_consumer(
            False, GIT_URL=SOURCE.as_uri(), GIT_TAG=commit, PLUMBLINE_CUDA="OFF", CMAKE_BUILD_TYPE="None"
        )
        self.assertIn("Left out: the GPU back end and the checker", log)
        if os.environ.get("PLUMBLINE_TEST_REBUILD") or os.environ["CMAKE_GENERATOR"] != "Ninja":
            self.check_consumer(False)
            return
        self.assertRegex(self.shell("ninja", "-C", "build", "-t", "commands"), r"-o from_cpp .*libplumbline\.so")
        sources = [SOURCE / "examples/api_tour.cpp", SOURCE / "examples/five_problems.c"]
        self.shell("ninja", "-C", "build", "plumbline_model", *(f"{source}^" for source in sources))


if __name__ == "__main__":
    unittest.main()
