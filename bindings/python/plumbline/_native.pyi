"""The extension. Arrays are DLPack capsules of one element type, and outputs are contiguous and already allocated."""

from typing import TypeAlias

_Array: TypeAlias = object
_Factors: TypeAlias = object
_Numbers: TypeAlias = object
_Stream: TypeAlias = int | None

version: str

def solve_one(stream: _Stream, a: _Array, b: _Array, x: _Array, definite: bool, /) -> tuple[float, float]:
    """Returns the bound and the condition."""

def fit_one(
    stream: _Stream, a: _Array, b: _Array, x: _Array, rank_tolerance: float | None, /
) -> tuple[float, float, int, float, list[float]]:
    """Returns the bound, the condition, the rank, the residual's norm, and that of each of its columns."""

def regress_one(
    stream: _Stream,
    a: _Array,
    y: _Array,
    weights: _Array | None,
    x: _Array,
    standard_errors: _Array,
    covariance: _Array | None,
    ridge: float,
    rank_tolerance: float | None,
    /,
) -> tuple[float, float, int, float, float, float]:
    """Returns the bound, the condition, the rank, the residual's norm, the degrees of freedom and the deviation."""

def solve_many(
    stream: _Stream, a: _Array, b: _Array, x: _Array, definite: bool, marks: bool, /
) -> tuple[float, int, _Numbers]:
    """Returns the largest bound, the number of failures, and the bounds."""

def fit_many(
    stream: _Stream, a: _Array, b: _Array, x: _Array, rank_tolerance: float | None, marks: bool, /
) -> tuple[float, int, int, _Numbers, _Numbers, _Numbers]:
    """Returns the largest bound, the number of failures, the lowest rank, the bounds, the ranks and the residuals."""

def copy_numbers(stream: _Stream, numbers: _Numbers, vector: _Array, /) -> None: ...
def factor(stream: _Stream, a: _Array, definite: bool, /) -> tuple[_Factors, float]:
    """Returns the factors and the condition."""

def solve_factored(stream: _Stream, factors: _Factors, b: _Array, x: _Array, /) -> tuple[float, float]: ...
def clear_band(stream: _Stream, packed: _Array, /) -> None: ...
def set_diagonal(stream: _Stream, packed: _Array, upper: int, offset: int, values: _Array, /) -> None: ...
def solve_band(stream: _Stream, packed: _Array, upper: int, b: _Array, x: _Array, /) -> tuple[float, float]: ...
def solve_sparse(
    stream: _Stream,
    offsets: _Array,
    indices: _Array,
    values: _Array,
    b: _Array,
    guess: _Array | None,
    x: _Array,
    tolerance: float | None,
    max_iterations: int | None,
    /,
) -> tuple[int, float]:
    """Returns the iterations and the relative residual."""

def library_seconds() -> float:
    """How long this thread's calls have been in the C++ library."""
