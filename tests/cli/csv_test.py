"""What the commands add to the CSV reader: flags, notes, one file's evidence for the next, and output."""

import gzip
import unittest

from command import CommandTest


class Csv(CommandTest):
    def product(self, a, x, *flags, code=0):
        (self.folder / "a.csv").write_text(a)
        (self.folder / "x.csv").write_text(x)
        run = self.run_command("multiply", "a.csv", "x.csv", "-o", "y.csv", *flags, code=code)
        return (self.folder / "y.csv").read_text() if code == 0 else None, run.stderr

    def test_says_what_it_left_out(self):
        y, notes = self.product("Title\n\nname;u;v\nfirst;1,5;2\nsecond;3;4\n", "x\n2\n1\n")
        self.assertEqual(y, "5.0\n10.0\n")
        self.assertIn("read a.csv: 2 x 2, from line 4 and column 2 on, with decimal commas", notes)

    def test_a_plain_matrix_raises_no_doubt(self):
        self.assertEqual(self.product("1,2\n3,4\n", "0\n1\n", "-q"), ("2.0\n4.0\n", ""))

    def test_the_matrix_shows_how_the_vector_is_written(self):
        self.assertEqual(self.product("0,5;0\n0;2\n", "1,5\n2,5\n", "-q"), ("0.75\n5.0\n", ""))
        self.assertEqual(self.product("0.5,0\n0,2\n", "1,5\n2,5\n", "-q"), ("0.5,2.5\n4.0,10.0\n", ""))
        self.assertIn("warning: x.csv:1: '1,5' could be", self.product("1;0\n0;2\n", "1,5\n2,5\n", "-q")[1])

    def test_flags_for_all_files_or_for_each(self):
        a = "0,1\n1.5,2\n"
        self.assertIn("--skip-rows 1", self.product(a, "0\n2\n1\n", code=2)[1])
        self.assertEqual(self.product(a, "0\n2\n1\n", "--skip-rows", "1")[0], "5.0\n")
        self.assertEqual(self.product(a, "2\n1\n", "--skip-rows", "1,auto")[0], "5.0\n")
        self.assertIn("first row is a header", self.product(a, "0\n2\n1\n", "--skip-rows", "1,0", code=2)[1])
        for bad in ("-1", "1,1,1", "1,", "one"):
            self.assertIn("one count", self.product(a, "2\n1\n", f"--skip-rows={bad}", code=2)[1])

    def test_empty_rows_may_not_pair_the_wrong_observations(self):
        def fit(a, b, code=0):
            (self.folder / "a.csv").write_text(a)
            (self.folder / "b.csv").write_text(b)
            return self.run_command("lstsq", "a.csv", "b.csv", code=code)

        a = "one;x\n1;0\n;\n1;2\n1;3\n1;4\n"
        self.assertRegex(fit(a, "y\n0\n1\n2\n\n4\n", code=2).stderr, r"b\.csv:5: this row is empty.*a\.csv:3")
        clean = fit(a.replace(";\n", ""), "y\n0\n2\n3\n4\n").stdout
        for b in ("y\n0\n\n2\n3\n4\n", "y\n\n0\n2\n3\n4\n\n", "y\n\n0\n\n2\n\n3\n\n4\n\n"):
            self.assertEqual(fit(a, b).stdout, clean)

    def test_a_row_that_sums_up_others_is_refused(self):
        for label in ("Average", "Summe", "mean"):
            notes = self.product(f"site;x;y\na;1;2\nb;3;4\n{label};2;3\n", "1\n1\n", code=2)[1]
            self.assertIn(f"a.csv:4: the row '{label}' looks like a sum or mean", notes)

    def test_matrix_market_as_powershell_saves_it(self):
        text = "%%MatrixMarket matrix array complex general\n2 1\n1 2\n3 4\n"
        for name in ("a.mtx", "a.txt"):
            (self.folder / name).write_text(text, encoding="utf-16")
            self.assertEqual(self.run_command("transpose", name).stdout, text.replace("2 1\n", "1 2\n"))

    def test_a_table_beyond_the_memory_is_refused_by_its_length(self):
        with (self.folder / "a.csv").open("w") as file:
            file.write("1,2\n" * 20000)
            file.truncate(1 << 40)
        self.assertIn("a table of this length needs", self.run_command("transpose", "a.csv", code=2).stderr)
        self.assertIn("not text", self.run_command("transpose", "/dev/zero", code=2).stderr)

    def test_the_content_chooses_the_reader_and_the_name_the_writer(self):
        self.run_command("transpose", "-", "-o", "t.csv.gz", input="0.1,2-3i\n")
        self.assertEqual(gzip.decompress((self.folder / "t.csv.gz").read_bytes()), b"0.1+0.0j\n2.0-3.0j\n")
        market = self.run_command("transpose", "t.csv.gz").stdout
        self.assertEqual(market, "%%MatrixMarket matrix array complex general\n1 2\n0.1 0\n2 -3\n")
        (self.folder / "market.csv").write_text(market)
        self.assertIn("\n2 1\n0.1 0\n", self.run_command("transpose", "market.csv").stdout)


if __name__ == "__main__":
    unittest.main()
