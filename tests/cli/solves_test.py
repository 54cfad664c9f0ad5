"""The structure that solve finds, and lstsq as a regression."""

import unittest

from command import SPARSE, FileTest, array


def diagonals(order, values):
    """A sparse matrix with values[offset] all along each diagonal, and the B for which X counts from 1."""
    entries = [(i, i + k, v) for k, v in values.items() for i in range(order) if 0 <= i + k < order]
    b = [[0] for _ in range(order)]
    for i, j, value in entries:
        b[i][0] += value * (j + 1)
    lines = "".join(f"{i + 1} {j + 1} {value}\n" for i, j, value in entries)
    return {"a": f"{SPARSE}{order} {order} {len(entries)}\n{lines}", "b": b}


class Solve(FileTest):
    def assert_route(self, values, flags, *facts):
        self.files(**diagonals(40, values))
        self.assert_result(["solve", "a", "b", *flags], [[i + 1] for i in range(40)], *facts)

    def test_each_structure_gets_its_route_and_a_bound(self):
        for values, route in (
            ({0: 2, 30: 1}, "triangular\ntriangle: upper"),
            ({0: 2, -1: 1}, "triangular\ntriangle: lower"),
            ({-1: 1, 1: 2, 30: 0}, "tridiagonal"),
            ({-1: 1, 0: 5, 2: 3}, "band\nbandwidths: 1 below, 2 above"),
            ({-30: 1, 0: 2, 30: 1}, "positive definite"),
            ({-30: 3, 0: 2, 30: 3}, "general"),
            ({-30: 1, 0: 2, 30: 3}, "general"),
        ):
            self.assert_route(values, [], f"route: {route}\ncondition: ", "error bound: ")

    def test_a_hermitian_matrix_is_definite_and_a_complex_symmetric_one_is_not(self):
        self.files(hermitian=[[2, 1j], [-1j, 2]], symmetric=[[2, 1j], [1j, 2]], b=[[1j], [2]])
        self.assert_result(["solve", "hermitian", "b"], [[0j], [1]], "route: positive definite")
        self.assert_result(["solve", "symmetric", "b"], [[0j], [1]], "route: general")

    def test_beyond_the_limit(self):
        limit = ["--dense-limit", "39", "--tolerance", "1e-14"]
        self.assert_route({-1: 1, 0: 5, 2: 3}, limit, "route: band")
        self.assert_route({-30: 1, 0: 2, 30: 1}, limit, "route: conjugate gradients", "warning: ", "no error bound")
        self.assert_route({0: 2, 30: 1}, limit, "route: triangular", "error bound: inf", "warning: ")
        self.files(**diagonals(40, {-30: 1, 0: 2, 30: 3}))
        self.assert_refused(["solve", "a", "b", *limit], "a: ", "the limit is 39", "--dense-limit 40")
        self.files(**diagonals(40, {-30: 3, 0: 2, 30: 3}) | {"b": [[1]] + [[0]] * 39})
        self.assert_refused(["solve", "a", "b", *limit], "a: ", "definite", "--dense-limit")

    def test_a_large_sparse_matrix_is_never_expanded(self):
        self.files(**diagonals(30000, {-20000: 1, 0: 2, 20000: 1}))
        self.assertIn("route: conjugate gradients", self.run_command("solve", "a", "b").stderr)
        self.files(a=SPARSE + "9000000000 9000000000 2\n1 2 1\n2 1 1\n", b=SPARSE + "9000000000 1 0\n")
        self.assert_refused(["solve", "a", "b"], "a: ", "row 3 is all zeros")

    def test_a_sparse_triangle_takes_a_unit_diagonal(self):
        self.files(a=SPARSE + "2 2 2\n2 1 3\n1 2 9\n", b=[[1], [5]])
        self.assert_result(["solve", "a", "b", "--triangle", "lower", "--unit-diagonal"], [[1], [2]], "error bound: ")

    def test_refusals(self):
        self.files(a=[[1, 2, 3], [4, 5, 6], [7, 8, 9]], b=[[1], [1], [1]], nan=[[1], [float("nan")], [1]])
        self.assert_refused(["solve", "a", "b"], "a: ", "singular", "; 'plumbline lstsq' takes")
        self.assert_refused(["solve", "a", "nan"], "nan: ", "row 2, column 1")
        self.assertIn("NaN or Inf", self.run_command("solve", "a", "nan", "--triangle", "lower").stderr)


class Regression(FileTest):
    def setUp(self):
        super().setUp()
        self.files(a=[[1]] * 4, b=[[1, 2], [1, 2], [5, 10], [5, 10]], w="weight\n3\n3\n1\n1\n")

    def test_weights_and_standard_errors_for_each_column(self):
        flags = ["--weights", "w", "--standard-errors", "errors.csv"]
        self.assert_result(["lstsq", "a", "b", *flags], [[2, 4]], "degrees of freedom: 3\n", "residual: 10.95445115")
        for got, wanted in zip((self.folder / "errors.csv").read_text().split(","), (1, 2), strict=True):
            self.assertAlmostEqual(float(got), wanted, places=12)

    def test_both_results_are_written_or_neither(self):
        self.files(errors="old")
        flags = ["--standard-errors", "errors", "-o"]
        self.assert_refused(["lstsq", "a", "b", *flags, "/dev/full"], "/dev/full: cannot write")
        self.assert_refused(["lstsq", "a", "b", *flags, "./errors"], "two results")
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"a", "b", "w", "errors"})
        self.assertEqual((self.folder / "errors").read_text(), "old")

    def test_ridge(self):
        self.assert_result(["lstsq", "a", "b", "--ridge", "8"], [[1, 2]], "error bound: ")
        self.assert_refused(["lstsq", "a", "b", "--ridge=-1"], "--ridge is -1")

    def test_a_row_without_weight_may_hold_anything(self):
        self.files(y=[[1j], [float("nan")], [3j], [float("inf")]], w=[[1, 0, 1, 0]])
        self.assert_result(["lstsq", "a", "y", "--weights", "w"], [[2j]], "standard errors: 1\n")

    def test_bad_weights(self):
        for weights, phrase in (
            ([[1], [-2], [1], [1]], "row 2, column 1 is -2"),
            ([[1]], "4 rows"),
            ([[1, 1]], "1 x 2"),
        ):
            self.files(w=array(weights))
            self.assert_refused(["lstsq", "a", "b", "--weights", "w"], "w:", phrase)


if __name__ == "__main__":
    unittest.main()
