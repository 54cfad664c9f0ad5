"""Findings in a Python program name the user's line. Run it with each Python that is to be supported."""

import json
import os
import sys
import unittest
import venv

from checking import HERE
from scripting import PACKAGES, ScriptTest, line_of

MODEL = """
    import torch

    def forward(x):
        x.scale()  # <- nan

    def evaluate():
        forward(torch.Tensor([1.0, 2.0]))  # <- good

    evaluate()
    forward(torch.Tensor([1.0, float("nan")]))  # <- caller
"""
NAN = ("non-finite", "warning", "nan")


@unittest.skipIf(sys.version_info < (3, 11), "Python lines need Python 3.11")
class Lines(ScriptTest):
    def test_each_form_of_the_report(self):
        run = self.python(self.write(MODEL).name, options=["--sarif", self.folder / "out.sarif", "--gen-suppressions"])
        self.assert_found(run, NAN)
        self.assertIn("--> train.py:4 in forward\n    4 |     x.scale()  # <- nan\n", run.stderr)
        self.assertEqual(run.stderr.count("called from"), 1)
        self.assertIn(
            "called from train.py:10 in <module>\n  to suppress it:\nnon-finite cublasDscal train.py:4\n", run.stderr
        )
        (result,) = json.loads((self.folder / "out.sarif").read_text())["runs"][0]["results"]
        self.assertEqual(
            result["locations"][0]["physicalLocation"],
            {"artifactLocation": {"uri": self.script.as_uri()}, "region": {"startLine": 4}},
        )

    def test_suppressions(self):
        self.write(MODEL)
        for place, suppressed in {"train.py:10": 1, "torch/*": 1, "train.py:7": 0}.items():
            with self.subTest(place):
                (self.folder / "known").write_text(f"non-finite * {place}\n")
                run = self.python(self.script, options=["--suppressions", "known"])
                self.assertEqual((run.report["suppressed"], len(run.faults)), (suppressed, 1 - suppressed))

    def test_at(self):
        run = self.python(self.write(MODEL), options=["--verify", "--at", "train.py:7"])
        self.assertEqual(run.report["calls_verified"], 1, run.stderr)
        self.assertIn(
            "in that file they are at line 4, 7, 9, 10",
            self.python(self.script, options=["--show", "--at", "train.py:2"]).stderr,
        )

    def test_random_stacks_are_those_that_python_gives(self):
        run = self.python(HERE / "python/random_stacks.py", "1", "150")
        expected = [json.loads(line) for line in run.stdout.splitlines()]
        found = [[[f["file"], f["line"], f["function"]] for f in x["backtrace"] if not f["module"]] for x in run.faults]
        self.assertEqual((len(expected), len(found)), (150, 150), run.stderr[-2000:])
        for ours, pythons in zip(found, expected, strict=True):
            self.assertEqual(ours, pythons)

    def test_ways_to_start(self):
        self.write(MODEL)
        self.assert_found(self.python("-m", "train"), NAN)
        self.assert_found(self.python("-c", "import runpy; runpy.run_path('./train.py')"), NAN)
        for words, name in [(["-c", self.script.read_text()], "<string>"), (["-"], "<stdin>")]:
            (finding,) = self.python(*words, input=self.script.read_text()).faults
            self.assertEqual((finding["file"], finding["line"]), (name, 4))

    def test_an_isolated_virtual_environment_with_a_sitecustomize(self):
        venv.create(self.folder / "env", symlinks=True)
        (packages,) = self.folder.glob("env/lib/python*/site-packages")
        (packages / "frameworks.pth").write_text(f"{PACKAGES}\n")
        self.write("print('customized')", "mine/sitecustomize.py")
        python = self.folder / "env/bin/python"
        self.assert_found(self.python("-IB", self.write(MODEL), interpreter=python), NAN)
        run = self.python(self.script, interpreter=python, env=self.environment | {"PYTHONPATH": "mine"})
        self.assert_found(run, NAN)
        self.assertEqual(run.stdout, "customized\n")

    def test_an_installed_package_is_blamed_only_without_a_line_of_the_users(self):
        source = PACKAGES / "trainer/__init__.py"
        run = self.python(self.write("import trainer\ntrainer.fit([float('nan')])  # <- nan\n"))
        self.assert_found(run, NAN)
        self.assertIn(f"by way of __init__.py:{line_of('fit', source)} in fit\n", run.stderr)
        for words in (["-m", "trainer"], [self.write(self.script.read_text(), "bin/fit")]):
            (finding,) = self.python(*words).faults
            self.assertEqual((finding["file"], finding["line"]), (str(source), line_of("fit", source)))

    def test_a_folder_of_the_users_may_have_any_name(self):
        self.assert_found(self.python(self.write(MODEL, "torch/é 関/train.py")), NAN)
        run = self.python(self.write(MODEL, os.fsdecode(b"caf\xe9/train.py")))
        self.assertIn("    4 |     x.scale()", run.stderr)

    def test_threads_and_child_processes(self):
        script = """
            import multiprocessing, threading
            import vendor_calls as calls

            def in_thread():
                for _ in range(50):
                    calls.scale(calls.upload([1.0]), 2)  # <- thread

            def in_child():
                calls.scale(calls.upload([1.0]), 2)  # <- child

            if __name__ == "__main__":
                threads = [threading.Thread(target=in_thread) for _ in range(4)]
                for group in (threads, [multiprocessing.get_context("spawn").Process(target=in_child)]):
                    [worker.start() for worker in group]
                    [worker.join() for worker in group]
        """
        run = self.python(self.write(script))
        self.assert_found(run, ("out-of-bounds", "error", "thread"), ("out-of-bounds", "error", "child"))
        self.assertEqual(run.faults[0]["count"], 200)

    # The stand-in's thread has no context on a GPU. frameworks_test.py has the real one.
    def test_autograd_is_blamed_on_the_line_that_waits_for_it(self):
        script = """
            import sys, threading, time, torch
            threading.Thread(target=time.sleep, args=[60], daemon=True).start()
            loss = torch.Tensor([float("nan")])
            loss.backward(sys.argv[1].encode())  # <- nan
        """
        self.assert_found(self.python(self.write(script), "pt_autograd_0", device="cpu"), NAN)
        (finding,) = self.python(self.script, "some_worker", device="cpu").faults
        self.assertFalse(finding["file"].endswith(".py"), "nothing shows whose work another thread does")

    def test_no_line_is_guessed_while_two_threads_wait_for_autograd(self):
        script = """
            import os, threading, time, torch
            never, _ = os.pipe()
            threading.Thread(target=torch._engine_run_backward, args=[None, never], daemon=True).start()
            time.sleep(0.2)
            torch.Tensor([float("nan")]).backward()
        """
        (finding,) = self.python(self.write(script), device="cpu").faults
        self.assertFalse(finding["file"].endswith(".py"))

    def test_other_places_and_a_crash(self):
        script = """
            import ctypes
            import vendor_calls as calls
            x = calls.upload([1.0])  # <- made
            calls.runtime.cudaFree(ctypes.c_void_p(x))  # <- freed
            calls.scale(x, 1)  # <- used
            ctypes.c_double.from_address(calls.upload([1.0])).value  # <- read
        """
        run = self.python(self.write(script), device="cpu")
        self.assert_found(run, ("use-after-free", "error", "used"), ("wrong-memory-space", "error", "read"))
        self.assertEqual([place["line"] for place in run.faults[0]["related"]], [3, 4])

    def test_daemon_threads_may_be_in_a_call_at_exit(self):
        script = """
            import atexit, threading, time
            import vendor_calls as calls

            def work(depth, x):
                while depth == 0:
                    calls.scale(x, 1, 1.0)
                work(depth - 1, x)

            for _ in range(3):
                threading.Thread(target=work, args=[200, calls.upload([1.0])], daemon=True).start()
            atexit.register(lambda: calls.scale(calls.upload([float("nan")]), 1))  # <- nan
            time.sleep(0.1)
        """
        run = self.python(self.write(script), device="cpu")
        self.assert_found(run, NAN)
        self.assertEqual(run.code, 0)


if __name__ == "__main__":
    unittest.main()
