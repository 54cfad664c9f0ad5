"""Sparse systems."""

from . import _native
from ._kind import NUMPY, Array
from ._operands import kind_of, refuse_gradient, unify
from ._results import IterativeSolution
from ._shapes import require_square, require_vector


def _csr_arrays(a: Array) -> tuple[Array, Array, Array]:
    """The row offsets, the column indices and the values."""
    if hasattr(a, "tocsr"):
        a = a.tocsr()
        return a.indptr, a.indices[: a.nnz], a.data[: a.nnz]
    if getattr(a, "is_sparse_csr", False):
        return a.crow_indices(), a.col_indices(), a.values()
    raise TypeError(
        "conjugate_gradient: a must be a sparse matrix of SciPy or CuPy, or a CSR tensor; solve() takes dense ones"
    )


def conjugate_gradient(
    a: Array,
    b: Array,
    *,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    initial_guess: Array | None = None,
) -> IterativeSolution:
    """Solves a x = b for a sparse, Hermitian and positive definite matrix, with its diagonal as the preconditioner.

    Args:
        a: A sparse matrix of SciPy or CuPy, or a CSR tensor of PyTorch, with both triangles stored. CSR is not copied.
        b: A vector (n,).
        tolerance: The solve ends when the true |b - a x| is at most this times |b|. The default is 1e-8, or 1e-4 in
            single precision.
        max_iterations: The default is 10 n, and at least 1000.
        initial_guess: Where the iteration starts. The default is 0.

    Raises:
        NotConvergedError: The iterations are spent, or rounding keeps the residual above the tolerance.
        NotPositiveDefiniteError: The diagonal or the iteration shows that `a` is not.
        numpy.linalg.LinAlgError: `a` is not Hermitian, or its CSR arrays are not valid.
    """
    offsets, indices, values = _csr_arrays(a)
    require_square("conjugate_gradient", a.shape)
    order = a.shape[0]
    kind, element, (values, *vectors) = unify(values, b) if initial_guess is None else unify(values, b, initial_guess)
    refuse_gradient("conjugate_gradient()", kind, values, *vectors)
    require_vector("conjugate_gradient", "the array of row offsets", offsets.shape, order + 1)
    for name, vector in zip(("b", "initial_guess"), vectors, strict=False):
        require_vector("conjugate_gradient", name, vector.shape, order)

    owner = kind_of(offsets) or NUMPY
    position = "int32" if owner.element(offsets) == owner.element(indices) == "int32" else "int64"
    x = kind.empty(values, (order,), element)
    iterations, residual = _native.solve_sparse(
        kind.stream(values),
        owner.export(owner.contiguous(owner.cast(offsets, position))),
        owner.export(owner.contiguous(owner.cast(indices, position))),
        kind.export(kind.contiguous(values)),
        kind.export(vectors[0]),
        None if initial_guess is None else kind.export(vectors[1]),
        kind.export(x),
        tolerance,
        max_iterations,
    )
    return IterativeSolution(x, iterations, residual)
