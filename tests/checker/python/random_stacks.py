"""Makes one faulty call from each of many random programs, and prints the stack that Python itself gives for it.

Each program is dropped after its run, so later code objects are made at the addresses of earlier ones.
"""

import asyncio
import ctypes
import itertools
import json
import random
import sys

import vendor_calls

SHAPES = [
    "def {f}():{gap}\n    return {g}()",
    "def {f}():\n    return ({gap}\n        {g}\n        ()\n    )",
    "def {f}():\n  for _ in range(1):{gap}\n    try:\n      1 / 0\n    except Exception:\n      {g}()",
    "def {f}():\n    return [{gap}{g}()\n        for _ in range(1)]",
    "def {f}():\n    def values():{gap}\n        yield 1\n        yield {g}()\n    return list(values())",
    "def {f}():\n    async def work():\n        await sleep(0){gap}\n        {g}()\n    list(work().__await__())",
    "class {f}:\n    def __init__(self):{gap}\n        {g}()",
    "{f} = lambda: sorted([0], key=lambda _:{gap} {g}())",
    "def {f}():\n    x = 0\n{work}    return dict({gap}x=x, y={g}())",
]
LETTERS = ["f", "é", "λ", "関", "𠀀"]
vector = ctypes.c_void_p(vendor_calls.upload([1.0] * 4))
arguments = vendor_calls.handle, 5, ctypes.byref(ctypes.c_double(2)), vector, 1


def stack():
    frame, frames = sys._getframe(1), []
    while frame:
        frames.append([frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name])
        frame = frame.f_back
    print(json.dumps(frames))


def source(chance, number):
    names = [f"{chance.choice(LETTERS)}{depth}" for depth in range(chance.randint(2, 6))]
    parts = ["\n" * number + f"def {names[0]}(): stack(); scal(*arguments)"]
    for callee, caller in itertools.pairwise(names):
        gap, work = "\n" * chance.choice([0, 1, 2, 40, 3000]), "    x += 1\n" * chance.choice([1, 300])
        parts.append(chance.choice(SHAPES).format(f=caller, g=callee, gap=gap, work=work))
    return "\n".join([*parts, f"{names[-1]}()"])


generator = random.Random(int(sys.argv[1]))
for count in range(int(sys.argv[2])):
    scope = {"sleep": asyncio.sleep, "stack": stack, "scal": vendor_calls.cublas.cublasDscal_v2, "arguments": arguments}
    exec(compile(source(generator, count), f"/cells/{generator.choice(LETTERS)}.py", "exec"), scope)
    scope.clear()
