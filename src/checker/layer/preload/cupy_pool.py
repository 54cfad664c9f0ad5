"""Tells the layer of each array that one of CuPy's pools hands out or takes back. cupy_pool.cpp runs this.

CuPy keeps its hooks for each thread. An array that went unseen would be taken for the one that had its place before,
so whatever allocator the program sets is wrapped in one that hooks the calling thread first.
"""

import ctypes
import functools
import sys
import threading
from collections.abc import Callable
from typing import Any

POOLS_OFF: bool = globals()["POOLS_OFF"]  # Set by cupy_pool.cpp.
Allocator = Callable[[int], Any]

cuda: Any = sys.modules["cupy.cuda"]
set_real_allocator = cuda.set_allocator
get_real_allocator = cuda.get_allocator
set_thread_allocator = cuda.memory._set_thread_local_allocator

tell = ctypes.PyDLL(None).plumbline_cupy_piece
tell.argtypes = [ctypes.c_uint64] * 3
tell.restype = None
this_thread = threading.local()


class Hook(cuda.MemoryHook):  # type: ignore[misc]
    name = "Plumbline"

    def malloc_postprocess(self, *, mem_ptr: int, mem_size: int, size: int, **_: int) -> None:
        if mem_ptr:
            tell(mem_ptr, mem_size, size)

    def free_preprocess(self, *, mem_ptr: int, **_: int) -> None:
        tell(mem_ptr, 0, 0)


def hook_this_thread() -> None:
    if not hasattr(this_thread, "hook"):
        this_thread.hook = Hook().__enter__()


class Hooked:
    def __init__(self, allocator: Allocator) -> None:
        self.allocator = allocator

    def __call__(self, size: int) -> Any:
        hook_this_thread()
        return self.allocator(size)


@functools.wraps(set_real_allocator)
def set_allocator(allocator: Allocator | None = None) -> None:
    # A pool of the program's own stays, since it may hand out another kind of memory.
    default_pool = getattr(sys.modules["cupy"], "_default_memory_pool", None)
    is_dropped = POOLS_OFF and default_pool is not None and allocator == default_pool.malloc
    set_real_allocator(None if allocator is None or is_dropped else Hooked(allocator))


@functools.wraps(get_real_allocator)
def get_allocator() -> Any:
    allocator = get_real_allocator()
    return allocator.allocator if isinstance(allocator, Hooked) else allocator


def use_in_this_thread(allocator: Allocator | None) -> None:
    hook_this_thread()
    set_thread_allocator(allocator)


hook_this_thread()
cuda.set_allocator = cuda.memory.set_allocator = set_allocator
cuda.get_allocator = cuda.memory.get_allocator = get_allocator
cuda.memory._set_thread_local_allocator = use_in_this_thread
