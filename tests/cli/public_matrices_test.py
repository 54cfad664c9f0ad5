"""The commands on the public matrices in $PLUMBLINE_TEST_DATA, against SciPy's reader and arithmetic."""

import itertools
import os
import unittest
from pathlib import Path

from command import DEVICES, CommandTest

try:
    import numpy as np
    from scipy.io import mmread, mmwrite
    from scipy.sparse import csr_array
except ImportError:
    np = None

MATRICES = Path(os.environ["PLUMBLINE_TEST_DATA"], "matrices").resolve()


@unittest.skipUnless(MATRICES.is_dir(), f"there is no {MATRICES}")
@unittest.skipUnless(np, "SciPy is not installed")
class PublicMatrices(CommandTest):
    def result(self, *arguments):
        self.run_command(*arguments, "-o", "result.mtx")
        return mmread(self.folder / "result.mtx")

    def test_products_and_transposes_agree(self):
        paths = sorted(MATRICES.glob("*.mtx*"))
        self.assertTrue(paths)
        for path in paths:
            with self.subTest(path.name):
                a = csr_array(mmread(path))
                x = np.random.default_rng(1).uniform(-1, 1, (a.shape[1], 2))
                mmwrite(self.folder / "x.mtx", x, precision=17, symmetry="general")
                # Either sum of k terms is within k eps / 2 of the true one, relative to the sum of magnitudes.
                bound = (np.diff(a.indptr)[:, None] + 2) * np.finfo(float).eps * (abs(a) @ abs(x))
                for device in DEVICES:
                    y = self.result("multiply", path, "x.mtx", "--device", device)
                    self.assertTrue((abs(y - a @ x) <= bound).all(), device)
                self.assertEqual((csr_array(self.result("transpose", path)) != a.T).nnz, 0)

    def test_every_square_matrix_is_solved_or_refused_with_its_cause(self):
        # The limit keeps the two largest from taking minutes on a CPU.
        outcomes = {
            "Ragusa16": "is all zeros",
            "bayer10": "too large to expand",
            "bcsstk13": "route: positive definite",
            "gr_900_900_crg": "route: band",
            "mhd1280b": "route: band",
            "olm1000": "route: band",
            "plskz362": "route: general",
            "rajat01": "too large to expand",
            "young1c": "route: band",
        }
        paths = [MATRICES / f"{name}.mtx" for name in outcomes]
        for path, device in itertools.product(paths, DEVICES):
            with self.subTest(path.name, device=device):
                a = csr_array(mmread(path))
                # A column of A is a right-hand side whose solution is known exactly.
                mmwrite(self.folder / "b.mtx", a[:, [7]].toarray(), precision=17, symmetry="general")
                solved = outcomes[path.stem].startswith("route")
                flags = ("--dense-limit", "4096", "--device", device, "-o", "x.mtx")
                run = self.run_command("solve", path, "b.mtx", *flags, code=0 if solved else 2)
                self.assertIn(outcomes[path.stem], run.stderr)
                if solved:
                    x = mmread(self.folder / "x.mtx")[:, 0]
                    bound = float(run.stderr.split("error bound: ")[1])
                    self.assertLessEqual(abs(x - np.eye(1, len(x), 7)[0]).max(), bound * abs(x).max())
                    self.assertLess(bound, 1e-9)

    def test_harwell_boeing_least_squares(self):
        for name in ("illc1033", "illc1850", "well1033", "well1850"):
            paths = [MATRICES / f"{name}.mtx.gz", MATRICES / f"{name}_rhs1.mtx.gz"]
            a, b = mmread(paths[0]).toarray(), mmread(paths[1])
            for device in DEVICES:
                with self.subTest(name, device=device):
                    x = self.result("lstsq", *paths, "--device", device)
                    ratio = np.linalg.norm(a.T @ (b - a @ x)) / np.linalg.norm(b)
                    print(f"{name} on the {device}: |A'r| / |b| = {ratio:.1e}")
                    self.assertLess(ratio, 1e-13)


if __name__ == "__main__":
    unittest.main()
