"""The rule of who may include whom, on small trees."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

CHECK = Path(os.environ["SOURCE_DIR"]) / "cmake/CheckIncludes.cmake"


def check(file, include):
    with tempfile.TemporaryDirectory() as root:
        path = Path(root, "src", file)
        path.parent.mkdir(parents=True)
        path.write_text(f"#include <vector>\n#include {include}\n")
        return subprocess.run([os.environ["CMAKE"], f"-DROOT={root}", "-P", CHECK], capture_output=True, text=True)


class Includes(unittest.TestCase):
    def test_allowed(self):
        for file, include in [
            ("library/cuda/csr/a.cu", '"library/cuda/context.hpp"'),
            ("library/operations/a.cpp", "<plumbline/matrix.hpp>"),
            ("checker/rules/a.cpp", '"model/footprint.hpp"'),
            ("checker/vendors/cufft/live/a.cpp", '"checker/devices/cpu/handles.hpp"'),
        ]:
            with self.subTest(file=file):
                self.assertEqual(check(file, include).returncode, 0)

    def test_forbidden(self):
        for file, include in [
            ("model/a.hpp", "<plumbline/types.hpp>"),
            ("library/cpu/a.cpp", '"checker/state/tracker.hpp"'),
            ("library/operations/a.cpp", "<library/cuda/context.hpp>"),
            ("checker/layer/a.cpp", '"library/backend/backend.hpp"'),
            ("checker/rules/a.cpp", '"checker/devices/cpu/arena.hpp"'),
            ("checker/rules/a.cpp", '"checker/rules/../report/report.hpp"'),
            ("checker/state/a.cpp", '"checker/report/report.hpp"'),
            ("checker/devices/cpu/a.cpp", '"checker/layer/dispatch.hpp"'),
            ("checker/devices/a.cpp", '"checker/vendors/cublas/library.hpp"'),
            ("checker/reference/a.cpp", '"checker/vendors/catalogue.hpp"'),
            ("checker/vendors/cublas/a.cpp", '"checker/vendors/cublas/live/live.hpp"'),
            ("checker/vendors/cublas/a.cpp", '"checker/devices/cpu/handles.hpp"'),
            ("elsewhere/a.cpp", "<string>"),
        ]:
            with self.subTest(file=file, include=include):
                run = check(file, include)
                self.assertNotEqual(run.returncode, 0)
                self.assertIn(file, run.stderr)


if __name__ == "__main__":
    unittest.main()
