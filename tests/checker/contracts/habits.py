"""The cases' calls in forms that programs get wrong, as a program to be checked. It prints what happened as JSON.

Usage: habits.py MODE cpu|gpu
  zero_alpha       alpha = 0 and a NaN in what it scales: which calls differ from an H100 with CUDA 13.0
  row_major        matrices stored by rows, with the arguments that CBLAS would take
  row_major_fixed  the calls that the findings on stdin propose instead: which results are wrong
  fused            cublasLtMatmul with each epilogue, and with 8-bit floats: which results are wrong
"""

import ctypes
import itertools
import json
import re
import sys

import numpy as np
from calls import TOLERANCES, problems
from case import Maker
from vendor import Array, Memory, bind, call, create, invoke, prototypes, shared_object

# For the routines that match, whether a NaN gets through, by the pointer mode and beta.
KEEPS_NAN = [
    ("[sS]cal|(sy|he)mv|trmm_v2", lambda device, beta: True),
    ("(gb|sb|sp|hb|hp)mv|(sy|he)(mm|r2?k)|[gG]emm(3m)?Batched", lambda d, beta: d or beta != 1),
    ("[gG]emm|syr|Dspr|spr2", lambda device, beta: device),
    ("", lambda device, beta: False),
]


class ZeroAlpha(Maker):
    def __init__(self, settings, device, beta):
        super().__init__(*settings)
        self.device, self.values = device, iter([0, beta])

    def scalar(self, value, real=False, **options):
        value = next(self.values)
        return value, Array(np.array([[value]]), np.zeros((1, 1), int), host=not self.device, single=True)


def zero_alpha(device):
    wrong, count = [], 0
    for name, make, settings in problems(device, [0]):
        names = [p.name for p in prototypes()[name][1]]
        # trsm, and products of 16-bit floats, keep a NaN at some sizes only.
        if settings[1] in ("__half", "__nv_bfloat16"):
            continue
        if not name.startswith("cublas") or "alpha" not in names or re.search("_64|Lt|Grouped|trsm", name):
            continue
        modes = [False, True] if names[0] == "handle" else [False]
        for on_device, beta in itertools.product(modes, [0, 0.5, 1] if "beta" in names else [1]):
            items, results = make(ZeroAlpha(settings, on_device, beta))
            first = next(item for item in items if isinstance(item, Array) and item.size > 1)
            first.values = first.values * np.nan
            memory = Memory()
            call("cublasSetPointerMode_v2", shared_object("cublasCreate_v2"), int(on_device))
            invoke(name, bind(name, settings[1], items, memory))
            kept = any(np.isnan(got).any() for got, _ in results())
            if kept != next(rule for pattern, rule in KEEPS_NAN if re.search(pattern, name))(on_device, beta):
                wrong.append(f"{name} {settings[1]} device={on_device} beta={beta} kept={kept}")
            count += 1
            memory.release()
    return {"wrong": wrong, "calls": count}


class ByRows(Maker):
    def matrix(self, values, used=None, padding=0, **options):
        i, j = np.indices(values.shape)
        array = Array(
            values, np.where(True if used is None else used, j + i * len(values.T), -1), len(values.T), **options
        )
        array.stride = values.size
        return array


def row_major_problems():
    """One for each routine. Findings are counted by place and by name, which _v2 shares with the legacy form."""
    chosen = r"cublas(?!Lt|.*(Grouped|gerc))\w*([gG]emm|gemv|ger|(sy|he)(mm|r2?k)|tr[ms]m|geam|dgmm)\w*"
    found = {}
    for name, make, (_, element, _) in problems("cpu", [0]):
        if re.fullmatch(chosen, name) and not name.endswith("_v2"):
            # The conjugate of a row-major matrix has no column-major gemv.
            variant = len(found) % (2 if "gemv" in name else 6)
            found.setdefault(name, (make, (name, element, variant)))
    return found.items()


def row_major(device):
    for name, (make, settings) in row_major_problems():
        (items, _), memory = make(ByRows(*settings)), Memory()
        invoke(name, bind(name, settings[1], items, memory))
        memory.release()
    return {"routines": [name.replace("_v2", "") for name, _ in row_major_problems()]}


OPTIONS = {"N": 0, "T": 1, "C": 2, "LOWER": 0, "UPPER": 1, "LEFT": 0, "RIGHT": 1}


def as_proposed(values, finding):
    written = re.search(r"so call \w+\((.*?)\)", finding["fix"])[1].split(", ")
    given, changes = list(values.values()), finding["changes"]
    for key, word in zip(list(values), written, strict=True):
        if word in changes:
            values[key] = given[written.index(changes[word])]
        elif word.startswith("'"):
            values[key] = ord(word[1])
        elif re.fullmatch(r"-?\d+", word):
            values[key] = int(word)
        elif word.startswith("CUBLAS_"):
            values[key] = OPTIONS.get(word.rsplit("_", 1)[1], values[key])
    return values


def is_right(pairs, tolerance):
    return all(np.allclose(got, want, 0, tolerance * max(1, np.max(np.abs(want)))) for got, want in pairs)


def row_major_fixed(device):
    findings, wrong = {finding["routine"]: finding for finding in json.load(sys.stdin)}, []
    for name, (make, settings) in row_major_problems():
        (items, results), memory = make(ByRows(*settings)), Memory()
        finding = findings[name.replace("_v2", "")]
        invoke(name, as_proposed(bind(name, settings[1], items, memory), finding))
        if not is_right(results(), TOLERANCES.get(settings[1], 2e-5)):
            wrong.append(finding["fix"])
        memory.release()
    return {"wrong": wrong, "routines": sorted(findings)}


ROWS, COLUMNS, DEPTH, AUX_LD = 32, 48, 16, 128
RELU, BIAS, DRELU, BGRAD, GELU, DGELU, AUX, BGRADA, BGRADB = 2, 4, 8, 16, 32, 64, 128, 256, 512
EPILOGUE, BIAS_POINTER, AUX_POINTER, AUX_LEADING, A_SCALE, D_SCALE, AMAX = 7, 8, 11, 12, 17, 20, 21
CODES = {"float": 0, "__half": 2, "__nv_bfloat16": 14, "e4m3": 28}


def gelu(x):
    return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2


def e4m3(codes):
    exponent, fraction = (codes >> 3 & 15).astype(float), (codes & 7) / 8
    return (1 - 2.0 * (codes >> 7)) * np.where(exponent == 0, fraction / 64, (1 + fraction) * 2 ** (exponent - 7))


class Fused:
    """D = A^T B, in the only order that 8-bit floats allow unless a gradient of B is wanted."""

    def __init__(self, epilogue, inputs, c, d):
        self.maker, self.memory, self.types = Maker("", "float", epilogue), Memory(), (inputs, inputs, c, d)
        self.operation, self.ops = (
            create("cublasLtMatmulDescCreate", 68, 0),
            (int(epilogue < BGRADA), int(epilogue == BGRADB)),
        )
        for number, value in (EPILOGUE, epilogue), (3, self.ops[0]), (4, self.ops[1]):
            self.set(number, ctypes.c_int(value))

    def set(self, number, value):
        call("cublasLtMatmulDescSetAttribute", self.operation, number, ctypes.byref(value), ctypes.sizeof(value))

    def place(self, values, element, padding=0, **options):
        """Gives the address, and a function that reads the values."""
        if element not in ("e4m3", "bits"):
            array = self.maker.matrix(values, padding=padding, **options)
            return array.place(self.memory, element), lambda: array.result
        table = e4m3(np.arange(256))
        codes = values if element == "bits" else np.abs(values[..., None] - table).argmin(-1)
        stored = np.pad(codes.astype(np.uint8), ((0, padding), (0, 0))).T.copy()
        address = self.memory.allocate(stored.size - padding, 1, stored)

        def read():
            call("cudaMemcpy", stored.ctypes.data, address, stored.size - padding, 2)
            return stored.T[: len(values)] if element == "bits" else table[stored.T]

        return address, read

    def attach(self, number, values, element, **options):
        address, read = self.place(values, element, **options)
        self.set(number, ctypes.c_int64(address))
        return read

    def run(self, a, b):
        stored = [a.T if self.ops[0] else a, b.T if self.ops[1] else b, *[np.zeros((ROWS, COLUMNS))] * 2]
        placed = [self.place(values, element) for values, element in zip(stored, self.types, strict=True)]
        matrices = [
            (address, create("cublasLtMatrixLayoutCreate", CODES[element], *values.shape, len(values)))
            for (address, _), element, values in zip(placed, self.types, stored, strict=True)
        ]
        alpha, beta, room = ctypes.c_float(0.5), ctypes.c_float(0), 1 << 22
        call(
            "cublasLtMatmul",
            *(shared_object("cublasLtCreate"), self.operation, ctypes.byref(alpha), *matrices[0], *matrices[1]),
            *(ctypes.byref(beta), *matrices[2], *matrices[3], 0, self.memory.allocate(room, 1), room, 0),
        )
        return placed[3][1]()


def epilogue_pairs(epilogue):
    f = Fused(epilogue, "__half", "__half", "__half")
    a, b, bias, kept = (
        f.maker.random(*shape) for shape in [(ROWS, DEPTH), (DEPTH, COLUMNS), (ROWS, 1), (ROWS, COLUMNS)]
    )
    x, backward = a @ b / 2 + (bias if epilogue & BIAS else 0), epilogue & (DRELU | DGELU)
    slope = (gelu(kept + 1e-6) - gelu(kept - 1e-6)) / 2e-6
    forms = {RELU: np.maximum(x, 0), GELU: gelu(x), DRELU: x * (kept > 0), DGELU: x * slope}
    wanted, pairs = next((value for bit, value in forms.items() if epilogue & bit), x), []
    if epilogue & BIAS:
        f.attach(BIAS_POINTER, bias, "__half")
    for bit, total in (BGRAD, wanted.sum(1)), (BGRADA, a.sum(1)), (BGRADB, b.sum(0)):
        if epilogue & bit:
            pairs.append((f.attach(BIAS_POINTER, total[:, None], "__half", output=True), total[:, None]))
    if epilogue & AUX:
        f.set(AUX_LEADING, ctypes.c_int64(AUX_LD))
        aux = kept if backward else x
        if epilogue & (RELU | DRELU):
            mask = np.packbits(aux > 0, axis=0, bitorder="little")
            read = f.attach(AUX_POINTER, mask if backward else 0 * mask, "bits", padding=(AUX_LD - ROWS) // 8)
            # A product that is exactly 0 may have either bit.
            pairs.append((lambda: np.unpackbits(read(), axis=0, bitorder="little") * (aux != 0), aux > 0))
        else:
            pairs.append((f.attach(AUX_POINTER, aux, "__half", padding=AUX_LD - ROWS, output=not backward), aux))
    return [(f.run(a, b), wanted)] + [(read(), values) for read, values in pairs]


def fp8_pairs(c, d):
    f = Fused(BIAS, "e4m3", c, d)
    a, b, bias = (f.maker.random(*shape) for shape in [(ROWS, DEPTH), (DEPTH, COLUMNS), (ROWS, 1)])
    f.attach(BIAS_POINTER, bias, "__half" if c == "__half" else "__nv_bfloat16")
    f.attach(A_SCALE, np.array([[4.0]]), "float")
    wanted = 2 * a @ b + bias
    if d != "e4m3":
        return [(f.run(a, b), wanted)]
    f.attach(D_SCALE, np.array([[0.5]]), "float")
    largest = f.attach(AMAX, np.zeros((1, 1)), "float")
    return [(f.run(a, b), wanted / 2), (largest(), np.abs(wanted).max())]


def fused(device):
    forward = [bias | activation for bias in (0, BIAS) for activation in (0, RELU, GELU, RELU | AUX, GELU | AUX)]
    backward = [AUX | activation | sums for activation in (DRELU, DGELU) for sums in (0, BGRAD)]
    wrong = [e for e in [*forward[1:], *backward, BGRADA, BGRADB] if not is_right(epilogue_pairs(e), 4e-3)]
    outputs = [(c, c) for c in ("float", "__half", "__nv_bfloat16")] + [("__half", "e4m3"), ("__nv_bfloat16", "e4m3")]
    # Three bits of fraction round by up to a sixteenth.
    wrong += [(c, d) for c, d in outputs if not is_right(fp8_pairs(c, d), 1 / 16 if d == "e4m3" else 4e-3)]
    return {"wrong": wrong}


if __name__ == "__main__":
    call("cublasInit")
    modes = {mode.__name__: mode for mode in (zero_alpha, row_major, row_major_fixed, fused)}
    print("\n" + json.dumps(modes[sys.argv[1]](sys.argv[2])))
