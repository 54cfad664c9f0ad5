"""Arrays inside the pools of PyTorch and CuPy, with stand-ins for both. frameworks_test.py has the real ones."""

import sys
import unittest

from scripting import ScriptTest


@unittest.skipIf(sys.version_info < (3, 11), "Python lines need Python 3.11")
class Pools(ScriptTest):
    def test_pytorch(self):
        script = """
            import torch
            a = torch.Tensor([1.0] * 100)  # <- made
            b = torch.Tensor([1.0] * 100)
            a.scale(128)
            a.scale(129)  # <- overrun
            b.free()
            b.scale()  # <- dangling
            a.free()
            torch.Tensor([1.0] * 256).scale()
            print(torch.profiled_bytes())
        """
        run = self.python(self.write(script))
        self.assert_found(run, ("out-of-bounds", "error", "overrun"), ("use-after-free", "warning", "dangling"))
        self.assertIn("its block in PyTorch's pool holds 128 doubles (train.py:2)", run.stderr)
        self.assertIn("went back to PyTorch's pool at train.py:6", run.stderr)
        self.assertIn("note: PyTorch's pool rounds sizes up", run.stderr)
        self.assertEqual(run.stdout, "2048\n", "PyTorch's profiler must still hear of every block")

    def test_cupy(self):
        script = """
            import cupy
            from vendor_calls import scale
            a, b = cupy.array([1.0] * 10), cupy.array([1.0] * 10)
            scale(a.ptr, 10)
            scale(a.ptr, 11)  # <- into the rounding
            scale(a.ptr, 65)  # <- into b
            scale(cupy.array([1.0] * 10).ptr, 10)  # <- dangling
            assert cupy.cuda.get_allocator() == cupy._default_memory_pool.malloc
        """
        run = self.python(self.write(script))
        self.assert_found(
            run,
            ("out-of-bounds", "warning", "into the rounding"),
            ("out-of-bounds", "error", "into b"),
            ("use-after-free", "warning", "dangling"),
        )
        self.assertIn("the allocation holds 10 doubles (train.py:3)", run.stderr)

    def test_correct_programs_that_pass_arrays_between_threads(self):
        """The workers are older than the import, and one of them only ever drops arrays."""
        script = """
            import random
            from concurrent.futures import ThreadPoolExecutor
            from vendor_calls import scale
            workers = [ThreadPoolExecutor(1) for _ in range(4)]
            [worker.submit(int).result() for worker in workers]
            import cupy
            workers[2].submit(cupy.cuda.memory._set_thread_local_allocator, cupy._default_memory_pool.malloc).result()

            chance, arrays = random.Random(1), {}
            make = lambda slot, n: arrays.update({slot: (cupy.array([1.0] * n), n)})
            for _ in range(600):
                slot = chance.randrange(6)
                if slot in arrays:
                    scale(arrays[slot][0].ptr, arrays[slot][1])
                    chance.choice(workers).submit(arrays.__delitem__, slot).result()
                else:
                    chance.choice(workers[:3]).submit(make, slot, chance.randint(1, 300)).result()
            last = workers[0].submit(cupy.array, [1.0] * 64).result()
            scale(last.ptr, 65)  # <- overrun
        """
        self.assert_found(self.python(self.write(script)), ("out-of-bounds", "error", "overrun"))

    def test_no_pools(self):
        script = """
            import os, cupy
            from vendor_calls import scale
            cupy.array([1.0] * 10)
            fresh = cupy.empty(10)
            scale(fresh.ptr, 10)  # <- unwritten
            print(os.environ.get("PYTORCH_NO_CUDA_MEMORY_CACHING"), os.environ.get("XLA_PYTHON_CLIENT_ALLOCATOR"))
        """
        run = self.python(self.write(script), options=["--no-pools"])
        self.assert_found(run, ("uninitialized-input", "error", "unwritten"))
        self.assertEqual(run.stdout, "1 platform\n")
        run = self.python(self.script)
        self.assert_found(run)
        self.assertIn("note: CuPy's pool hands out used memory", run.stderr)

    def test_a_pool_that_cannot_be_seen_into_is_named(self):
        script = """
            import vendor_calls
            pool = vendor_calls.Pool()
            pool.take(8)
            vendor_calls.scale(pool.take(8)[0], 1)
        """
        self.assertIn("as from a memory pool", self.python(self.write(script)).stderr)
        unknown = "import ctypes, sys, types\nsys.modules['cupy.cuda'] = types.SimpleNamespace(MemoryHook=None)\n"
        run = self.python("-c", unknown + "hasattr(ctypes.pythonapi, 'PyInit_x')")
        self.assertEqual(run.code, 0, run.stderr)
        self.assertIn("CuPy's pool could not be hooked", run.stderr)


if __name__ == "__main__":
    unittest.main()
