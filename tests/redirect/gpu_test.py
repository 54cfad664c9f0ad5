"""`plumbline run` on a GPU."""

import unittest

from redirected import PLUMBLINE, PROGRAMS, SCENARIOS, Contracts, execute, needs_gpu


@needs_gpu
class OnGpu(Contracts, unittest.TestCase):
    device = "gpu"

    def test_the_vendor_alone_passes_the_same_scenarios(self):
        run = execute(SCENARIOS)
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)

    def test_graphs(self):
        calls = {"cublasDgbmv": 2, "cublasDtrsm": 2, "cusparseSpMV": 2}
        self.assertEqual(self.run_scenarios("blas_graph", "sparse_graph"), {"replaced": calls})

    def test_a_solve_that_needs_gemm(self):
        self.assertEqual(self.run_scenarios("large_solve"), {"replaced": {"cublasDtrsm": 1}})

    def test_the_libraries_own_calls_are_left_alone(self):
        self.assertEqual(self.run_scenarios("inner_calls"), {})

    def test_streams_may_be_destroyed_while_they_work(self):
        self.assertEqual(self.run_scenarios("destroyed_streams"), {"replaced": {"cublasDtrsm": 160}})

    def test_after_a_reset_calls_go_to_the_vendor(self):
        calls = {"cublasDgbmv": 1, "cublasDtrsm": 1}
        self.assertEqual(
            self.run_scenarios("device_reset"),
            {"replaced": calls, "out of memory, or another CUDA context or version": calls},
        )

    def test_a_regular_matrix_stays_with_our_kernel(self):
        self.assertEqual(self.run_scenarios("sparse_iteration", options=())["replaced"], {"cusparseSpMV": 139})

    def test_a_matrix_goes_back_to_the_vendor_once_its_rows_are_uneven(self):
        once = {"cusparseSpMV": 1}
        self.assertEqual(
            self.run_scenarios("sparse_rewrites", options=()),
            {
                "structure not yet surveyed": once,
                "replaced": {"cusparseSpMV": 4},
                "uneven rows or scattered columns": once,
            },
        )


@needs_gpu
class Speed(unittest.TestCase):
    def measure(self, *launcher):
        run = execute(*launcher, PROGRAMS / "vendor_speed")
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        print(run.stdout + run.stderr)
        return {name: (float(warm), float(norm)) for name, _, warm, norm in map(str.split, run.stdout.splitlines())}

    def test_band_product_and_least_squares_gain_a_hundred_times(self):
        vendor, ours = self.measure(), self.measure(PLUMBLINE, "run")
        for name, (_, norm) in vendor.items():
            self.assertAlmostEqual(ours[name][1] / norm, 1, delta=1e-10, msg=name)
        for name in ["gbmv-1m-65", "gels-1m-64"]:
            self.assertGreaterEqual(vendor[name][0] / ours[name][0], 100, name)


if __name__ == "__main__":
    unittest.main()
