"""cuSPARSE."""

import ctypes

import numpy as np
import scipy.sparse
from case import LOWER, NON_UNIT, UNIT, UPPER, C, N, T, apply, case, one_triangle
from vendor import TYPES, call, create


def pattern(c, rows, columns):
    """Every row and column has entries, and so has the diagonal."""
    i, j = np.indices((rows, columns))
    return c.dominant(max(rows, columns))[:rows, :columns] * (((i + 2 * j) % 3 == 1) | (i == j))


def arrays(c, values, layout, base, index="int"):
    matrix = scipy.sparse.coo_matrix(values).asformat(layout.lower())
    indices = (matrix.row, matrix.col) if layout == "Coo" else (matrix.indptr, matrix.indices)
    return [c.vector(part + base, element=index) for part in indices] + [c.vector(matrix.data, element=c.element)]


def sparse(c, values, layout, attributes=()):
    base, (index, width) = c.pick(0, 1), c.pick(("int", 2), ("int", 2), ("int64_t", 3))

    def describe(memory):
        pointers = [array.place(memory, None) for array in arrays(c, values, layout, base, index)]
        widths = [width] * (1 if layout == "Coo" else 2)
        shape = *values.shape, int(np.count_nonzero(values))
        matrix = create(f"cusparseCreate{layout}", *shape, *pointers, *widths, base, TYPES[c.element][1])
        for number, option in enumerate(attributes):
            call("cusparseSpMatSetAttribute", matrix, number, ctypes.byref(ctypes.c_int(option.value)), 4)
        return matrix

    return describe


def dense(c, values, output=False):
    """The descriptor, and a function that reads the values back."""
    code, by_rows = TYPES[c.element][1], c.pick(False, True)
    if values.shape[1] == 1:
        x = c.vector(values, output=output)
        return lambda memory: create(
            "cusparseCreateDnVec", len(values), x.place(memory, c.element), code
        ), lambda: x.result
    a = c.matrix(values.T if by_rows else values, output=output)
    return (
        lambda memory: create(
            "cusparseCreateDnMat", *values.shape, a.ld, a.place(memory, c.element), code, 1 + by_rows
        ),
        lambda: a.result.T if by_rows else a.result,
    )


def right_side(c, rows):
    """The values of op(B), and the arguments for opB and B."""
    if "V" in c.name:
        values = c.random(rows)
        return values, [], dense(c, values)[0]
    values, op = c.random(rows, 3), c.pick(N, N, T)
    return values, [op], dense(c, apply(op, values))[0]


@case("cusparseSpM[VM]")
def product(c):
    op, (alpha, a), (beta, b) = c.pick(N, C if c.complex else T, N), c.scalar(1.5), c.scalar(0.5)
    values = pattern(c, 6, 5)
    rows, columns = apply(op, values).shape
    x, op_b, described_x = right_side(c, columns)
    y = c.random(rows, x.shape[1])
    described_y, result = dense(c, y)
    matrix = sparse(c, values, c.pick("Csc", "Csr", "Coo"))
    return [op, *op_b, a, matrix, described_x, b, described_y], lambda: [
        (result(), alpha * apply(op, values) @ x + beta * y)
    ]


@case("cusparseSpS[VM]_solve")
def solve(c):
    op, uplo, diagonal, (alpha, a) = (
        c.pick(N, T, N),
        c.pick(LOWER, UPPER),
        c.pick(NON_UNIT, NON_UNIT, UNIT),
        c.scalar(1.5),
    )
    values = pattern(c, 6, 6)
    b, op_b, described_b = right_side(c, 6)
    described_x, result = dense(c, b, output=True)
    matrix = sparse(c, values, c.pick("Csr", "Csr", "Coo"), [uplo, diagonal])
    plan = create(c.name.replace("_solve", "_createDescr"))
    return [op, *op_b, a, matrix, described_b, described_x, plan], lambda: [
        (apply(op, one_triangle(values, uplo, diagonal)) @ result(), alpha * b)
    ]


@case("cusparse.csrmv")
def csrmv(c):
    op, base, (alpha, a), (beta, b) = c.pick(N, T, C), c.pick(0, 1), c.scalar(1.5), c.scalar(0.5)
    values, description = pattern(c, 6, 5), create("cusparseCreateMatDescr")
    call("cusparseSetMatIndexBase", description, base)
    offsets, columns, entries = arrays(c, values, "Csr", base)
    x, y = (c.vector(c.random(size)) for size in apply(op, values).shape[::-1])
    wanted = alpha * apply(op, values) @ x.values + beta * y.values
    return [op, 6, 5, entries.size, a, description, entries, offsets, columns, x, b, y], lambda: [(y.result, wanted)]


@case("cusparseX(coo2csr|csr2coo)")
def row_conversion(c):
    base, values = c.pick(0, 1), pattern(c, 6, 5)
    rows, offsets = arrays(c, values, "Coo", base)[0], arrays(c, values, "Csr", base)[0]
    source, target = (rows, offsets) if "coo2" in c.name else (offsets, rows)
    target.output = True
    return [source, rows.size, 6, target, base], lambda: [(target.result, target.values)]


@case("cusparseCsr2cscEx2")
def transpose(c):
    base, values = c.pick(0, 1), pattern(c, 6, 5)
    (offsets, columns, entries), outputs = arrays(c, values, "Csr", base), arrays(c, values, "Csc", base)
    for array in outputs:
        array.output = True
    return [6, 5, entries.size, entries, offsets, columns, outputs[2], *outputs[:2], 1, base], lambda: [
        (array.result, array.values) for array in outputs
    ]


@case("cusparse.gtsv2(_nopivot|StridedBatch)?")
def tridiagonal(c):
    values = np.triu(np.tril(c.dominant(6), 1), -1)
    if c.name.endswith("gtsv2"):
        values[2, 2] = 0
    diagonals = [np.append(0, np.diag(values, -1)), np.diag(values), np.append(np.diag(values, 1), 0)]
    b = c.vector(c.random(6)) if "Batch" in c.name else c.matrix(c.random(6, 2))
    sizes = [6] if "Batch" in c.name else [6, 2]
    return [*sizes, *map(c.vector, diagonals), b, b.ld], lambda: [(values @ b.result, b.values)]
