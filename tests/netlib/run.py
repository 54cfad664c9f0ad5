"""Runs netlib's test programs against the library's gbmv, trsv, trsm and gels, in all four element types.

The inputs are Debian's, with error exits off, only these routines on, and larger sizes for BLAS. A routine passes if
netlib says so and the adapter answered its calls: for BLAS, exactly as many as netlib counted.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SKIPPED = 77


def edit(text: str, pattern: str, replacement: str) -> str:
    text, count = re.subn(pattern, replacement, text, flags=re.MULTILINE | re.IGNORECASE)
    if count == 0:
        raise ValueError(f"netlib's input has no line like {pattern}")
    return text


def run(options: argparse.Namespace, program: str, adapter: Path, text: str) -> str:
    """Returns all that the program and the adapter wrote."""
    environment = os.environ | {
        "LD_PRELOAD": str(adapter.resolve()),
        "PLUMBLINE_NETLIB_DEVICE": options.device,
        "OMP_NUM_THREADS": "1",
    }
    text = edit(text, r"^T( .*error exits)", r"F\1")
    with tempfile.TemporaryDirectory() as folder:
        command = (options.programs / program).resolve()
        done = subprocess.run(command, input=text, cwd=folder, env=environment, text=True, capture_output=True)
        return done.stdout + done.stderr + "".join(summary.read_text() for summary in Path(folder).iterdir())


def answered(output: str, routine: str, device: str) -> int:
    found = re.search(rf"^{routine}: (\d+) calls on {device}", output, re.MULTILINE)
    return int(found[1]) if found else 0


def check_blas(options: argparse.Namespace, prefix: str, level: int, name: str) -> tuple[bool, str]:
    routine = prefix + name
    text = (options.programs / f"blas/{prefix}blat{level}.in").read_text()
    text = edit(text, rf"^(?!{routine} )({prefix}\w+ +)T( PUT F)", r"\1F\2")
    text = edit(text, r"^.*NUMBER OF VALUES OF N\n.*", "8\n0 1 2 3 5 9 33 64")
    output = run(options, f"blas/xblat{level}{prefix}", options.blas_adapter, text)
    calls = answered(output, routine, options.device)
    passed = re.search(rf"{routine.upper()} +PASSED THE COMPUTATIONAL TESTS \( *{calls} CALLS", output)
    return (True, f"{routine}: passed, {calls} calls") if passed else (False, f"{routine}: FAILED\n{output}")


def check_gels(options: argparse.Namespace, prefix: str) -> tuple[bool, str]:
    routine = prefix + "gels"
    text = (options.programs / f"lapack/{prefix}test.in").read_text()
    text = edit(text, rf"^(?!{prefix}LS){prefix}\w\w\b.*\n", "")
    text = edit(text, r"^\d+( +Number of values of NB)", r"1\1")  # The library has no block size to vary.
    output = run(options, f"lapack/xlintst{prefix}", options.lapack_adapter, text)
    calls = answered(output, routine, options.device)
    passed = calls > 0 and re.search(rf"All tests for {prefix.upper()}LS drivers +passed the threshold", output)
    return (True, f"{routine}: passed, {calls} calls") if passed else (False, f"{routine}: FAILED\n{output}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "gpu"])
    parser.add_argument("programs", type=Path, help="the folder that holds blas/ and lapack/")
    parser.add_argument("blas_adapter", type=Path)
    parser.add_argument("lapack_adapter", type=Path)
    options = parser.parse_args()
    # Processes that share a GPU wait out each other's time slices at every call.
    with ThreadPoolExecutor(1 if options.device == "gpu" else min(4, os.cpu_count() or 1)) as pool:
        jobs = [pool.submit(check_gels, options, prefix) for prefix in "sdcz"]
        for level, name in [(2, "gbmv"), (2, "trsv"), (3, "trsm")]:
            jobs += [pool.submit(check_blas, options, prefix, level, name) for prefix in "sdcz"]
        results = [job.result() for job in jobs]
    if all("Device::gpu: there is no GPU" in report for _, report in results):
        print("skipped: no GPU")
        return SKIPPED
    print("\n".join(report[:2000] for _, report in results))
    return 0 if all(passed for passed, _ in results) else 1


if __name__ == "__main__":
    sys.exit(main())
