"""Streams that a GPU holds up, memory that only its driver makes, and kernels as it launches them."""

import re
import unittest

from checking import HERE, PROGRAMS, check, needs_device


def rules_of(what):
    run = check(PROGRAMS / "driver_work", what)
    return [(finding["rule"], finding["routine"]) for finding in run.faults], run


@needs_device
class Driver(unittest.TestCase):
    def test_calls_are_queued_behind_what_waits_for_the_host(self):
        for how in ("spin", "spin-everywhere", "value"):
            with self.subTest(how):
                found, run = rules_of(how)
                seconds, result = run.stdout.split()
                self.assertEqual((found, result), ([], "1"), run.stderr)
                self.assertLess(float(seconds), 2)

    def test_a_slow_kernel_hides_no_fault(self):
        self.assertEqual(rules_of("slow-kernel")[0], [("wrong-triangle", "cublasDtrsv")])

    def test_adjacent_reservations_are_one_array(self):
        found, run = rules_of("reservations")
        self.assertEqual((found, run.report["calls_checked"]), ([], 1), run.stderr)
        self.assertEqual(rules_of("past-reservations")[0], [("out-of-bounds", "cublasDscal")])

    def test_a_stream_is_one_whichever_context_is_current(self):
        found, run = rules_of("contexts")
        self.assertEqual((found, run.stdout), ([], "-1\n"), run.stderr)

    def test_a_failed_copy_in_a_static_runtime(self):
        found, run = rules_of("failed-copy")
        self.assertEqual(found, [("out-of-bounds", "cudaMemcpy")])
        self.assertEqual(run.faults[0]["function"], "main")

    def test_races_with_kernels(self):
        lines = list(enumerate((HERE / "programs/kernel_races.cu").read_text().splitlines(), 1))
        launches = {mark[1]: number for number, text in lines if (mark := re.search(r"// launches (\w+)", text))}
        expected = [
            ("stream-race", "warning", number, launches[mark[1]], mark[2])
            for number, text in lines
            if (mark := re.search(r"// races with (\w+): (\w+)", text))
        ]
        run = check(PROGRAMS / "kernel_races")
        found = [
            (
                f["rule"],
                f["severity"],
                f["line"],
                f["related"][0]["line"],
                re.search(r"the kernel (\w+)", f["message"])[1],
            )
            for f in run.faults
        ]
        self.assertEqual((run.code, found), (0, expected), run.stderr)


if __name__ == "__main__":
    unittest.main()
