"""What only a GPU can show: the vendor's own verdicts, and a static runtime."""

import json
import re
import shutil
import subprocess
import sys
import unittest

from checking import HERE, PLUMBLINE, PROGRAMS, check, needs_device

# CUDA 13.0 returns success for a meaningless value of these arguments: a negative size, say, or an unknown enumerator.
UNTESTED = {
    "gemv(_v2|Batched|StridedBatched)?": "trans|m|n|incx|incy",
    "getrf": "lda",
    "laswp": "n|lda|k1",
    "evjBatched": "batchsize",
    "geev": "jobvl|jobvr",
    "larft": "direct|k|ldv|ldt",
    "gemvi": "n|lda",
    "bsrx?mv": "nnzb",
    "bsrmm": "transb|nnzb|ldb|ldc",
    "bsrsm2_solve": "transxy|ldb|ldx",
    "bsri(lu|c)02": "blockdim",
    "gpsvInterleavedBatch": "algo",
    "csr2csr_compress": "n|nnza",
}


def is_untested_by_the_vendor(call):
    # A size of 0 has a meaning, so it is no excuse.
    is_empty = re.search("'(m|n|k|nnz.|batchsize)': 0", call)
    return not is_empty and any(re.search(f"{routine} .*'({names})'", call) for routine, names in UNTESTED.items())


def statuses(output_from):
    """Each call and its status. After one that crashes the vendor or stops the CPU device, a new process goes on."""
    found = []
    while True:
        lines = output_from(str(len(found))).splitlines()
        found += [json.loads(line[7:]) for line in lines if line.startswith("status ")]
        if lines[-1:] == ["{}"]:
            return found
        found.append([None, "ended"])
        assert found.count(found[-1]) < 20, "too many calls end the process"


@needs_device
class Gpu(unittest.TestCase):
    def test_poison_is_followed_through_a_kernel(self):
        (finding,) = check(PROGRAMS / "own_kernel").faults
        self.assertEqual((finding["rule"], finding["related"][0]["line"]), ("uninitialized-input", 11))

    def test_other_routines_are_counted(self):
        self.assertEqual(check(PROGRAMS / "process", "unchecked").report["calls_unchecked"], {"cublasSgemmEx": 1})

    @unittest.skipUnless(shutil.which("compute-sanitizer"), "compute-sanitizer is not installed")
    def test_while_another_tool_holds_cupti(self):
        command = ["compute-sanitizer", "--target-processes", "all", PLUMBLINE, "check", PROGRAMS / "process", "faulty"]
        report = subprocess.run(command, capture_output=True, text=True, timeout=120).stderr
        self.assertIn("error[out-of-bounds]", report)
        self.assertIn("CUPTI is taken", report)

    def test_the_cpu_device_rejects_nothing_that_the_vendor_accepts(self):
        calls = [sys.executable, "-B", HERE / "contracts/calls.py", "rejected", "gpu"]

        def on_the_cpu_device(start):
            run = check(*calls, start, device="cpu")
            self.assertTrue(run.stdout.endswith("{}\n") or "stopped" in run.report, run.stderr)
            return run.stdout

        ours = statuses(on_the_cpu_device)
        vendors = statuses(
            lambda start: subprocess.run([*calls, start], capture_output=True, text=True, timeout=600).stdout
        )
        pairs = list(zip(ours, vendors, strict=True))
        self.assertEqual([call for (call, _), (same, _) in pairs if call and same and call != same], [])
        stricter = [call for (call, status), (_, vendor) in pairs if status in (3, 7) and vendor == 0]
        self.assertEqual([call for call in stricter if not is_untested_by_the_vendor(call)], [])


if __name__ == "__main__":
    unittest.main()
