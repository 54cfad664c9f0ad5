"""The latest commit as part of a user's project. Without CUDA, so that such a build is tested too, and is quick."""

import unittest

from project import SOURCE, ProjectTest


@unittest.skipUnless((SOURCE / ".git").exists(), "this is not a git checkout")
class Fetched(ProjectTest):
    def test_without_cuda(self):
        commit = self.shell("git", "-C", SOURCE, "rev-parse", "HEAD").strip()
        log = self.check_consumer(
            False, GIT_URL=SOURCE.as_uri(), GIT_TAG=commit, PLUMBLINE_CUDA="OFF", CMAKE_BUILD_TYPE="None"
        )
        self.assertIn("Left out: the GPU back end and the checker", log)


if __name__ == "__main__":
    unittest.main()
