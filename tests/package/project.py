"""Builds and runs consumer/, a user's project, in a scratch folder."""

import os
import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
from scratch import WithFolder

SOURCE = Path(os.environ["SOURCE_DIR"])
CMAKE = Path(os.environ["CMAKE"])


class ProjectTest(WithFolder):
    def shell(self, *command, succeeds=True, **variables):
        run = subprocess.run(command, cwd=self.folder, env=os.environ | variables, capture_output=True, text=True)
        self.assertEqual(run.returncode == 0, succeeds, f"{command}\n{run.stdout}\n{run.stderr}")
        return run.stdout

    def configure_consumer(self, has_checker, **settings):
        """Returns what configuring printed."""
        settings |= {
            "EXAMPLES": SOURCE / "examples",
            "HAS_FORTRAN": os.environ["HAS_FORTRAN"],
            "HAS_CHECKER": has_checker,
        }
        definitions = [f"-D{name}={value}" for name, value in settings.items()]
        return self.shell(CMAKE, "-S", SOURCE / "tests/package/consumer", "-B", "build", *definitions)

    def check_consumer(self, has_checker):
        self.shell(CMAKE, "--build", "build", "--parallel", "2")
        ctest = [CMAKE.with_name("ctest"), "--test-dir", "build", "--output-on-failure", "--no-tests=error"]
        self.shell(*ctest, "-E", "checked_wrong")
        if has_checker:
            self.assertIn("error[out-of-bounds]", self.shell(*ctest, "-R", "checked_wrong", succeeds=False))
