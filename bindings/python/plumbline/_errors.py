"""The library's errors as Python's, and the warnings about a result."""

import warnings
from typing import NoReturn

from numpy.linalg import LinAlgError


class SingularError(LinAlgError):
    """The matrix is singular, or so nearly that no digit of a solution would be sure."""

    __module__ = "plumbline"


class NotPositiveDefiniteError(LinAlgError):
    """A matrix that had to be positive definite is not."""

    __module__ = "plumbline"


class NotConvergedError(LinAlgError):
    """An iteration did not reach its tolerance."""

    __module__ = "plumbline"


class AccuracyWarning(RuntimeWarning):
    """A result was returned, but its rank was cut, its bound vouches for under half of the digits, or a part failed."""

    __module__ = "plumbline"


# By the numbers of plumbline::ErrorCode, which are permanent. The others are bad arguments.
_EXCEPTIONS: dict[int, type[Exception]] = {
    6: LinAlgError,
    7: SingularError,
    9: MemoryError,
    11: RuntimeError,
    12: RuntimeError,
    13: NotPositiveDefiniteError,
    14: NotConvergedError,
}

# The fixes that the library proposes in C++, and the same in Python.
_SPELLINGS = {
    "pass its to_dense() to": "pass it as a dense array to",
    "least_squares": "lstsq",
    "{.on_failure = OnFailure::mark}": 'on_failure="mark"',
    "positive_definite()": "positive_definite=True",
    "; use Device::cpu() or Device::automatic()": "; move the arrays to the CPU",
    "put the CUDA toolkit's lib64 folder": "install NVIDIA's wheel of it, or put the CUDA toolkit's lib64 folder",
}


def raise_error(code: int, message: str) -> NoReturn:
    """The extension calls this for a plumbline::Error."""
    for in_cpp, in_python in _SPELLINGS.items():
        message = message.replace(in_cpp, in_python)
    raise _EXCEPTIONS.get(code, ValueError)(message)


# The root of epsilon, for each element type.
_WEAK_BOUNDS = {"float32": 2.0**-11.5, "complex64": 2.0**-11.5, "float64": 2.0**-26, "complex128": 2.0**-26}


def warn_of_doubt(
    operation: str, element: str, bound: float, failures: int = 0, rank: int = 0, full_rank: int = 0
) -> None:
    """Warns at most once, at the line that called the caller."""
    if failures:
        doubt = f"{failures} of the problems failed; their x is NaN, and their entry of error_bounds is infinite"
    elif rank < full_rank:
        doubt = f"the rank is {rank}, not {full_rank}, so x is the shortest of many best fits (error bound {bound:.2g})"
    elif not bound <= _WEAK_BOUNDS[element]:
        doubt = f"the error bound is {bound:.2g}, so fewer than half of the digits of {element} are sure"
    else:
        return
    warnings.warn(f"{operation}: {doubt}", AccuracyWarning, stacklevel=3)
