"""Linear solves and fits that say how many of their digits are right, on NumPy, PyTorch, CuPy and JAX arrays.

>>> import plumbline as pl
>>> result = pl.solve([[2, 0], [0, 4]], [2, 8])
>>> result.x, result.error_bound < 1e-15
(array([1., 2.]), True)

A call runs where its arrays are, leaves them alone, and returns arrays of the same kind on the same device.
"""

from . import _native
from ._band import Band, band
from ._errors import AccuracyWarning, NotConvergedError, NotPositiveDefiniteError, SingularError
from ._factors import Factors, cholesky, lu
from ._lstsq import lstsq
from ._regress import regress
from ._results import Fit, IterativeSolution, Regression, Solution
from ._solve import solve
from ._sparse import conjugate_gradient

__version__: str = _native.version
__all__ = [
    "AccuracyWarning",
    "Band",
    "Factors",
    "Fit",
    "IterativeSolution",
    "NotConvergedError",
    "NotPositiveDefiniteError",
    "Regression",
    "SingularError",
    "Solution",
    "band",
    "cholesky",
    "conjugate_gradient",
    "lstsq",
    "lu",
    "regress",
    "solve",
]
