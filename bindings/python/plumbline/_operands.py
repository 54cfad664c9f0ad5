"""From what the user passed to arrays of one kind and one element type."""

import importlib
import numbers
import sys
from collections.abc import Sequence

import numpy as np

from ._kind import NUMPY, Array, Kind
from ._lists import LISTS

# A framework's module, the class of its arrays, and our module for it, which is imported when the first one comes.
_FRAMEWORKS = (("torch", "Tensor", "._torch"), ("cupy", "ndarray", "._cupy"), ("jax", "Array", "._jax"))
_kinds: dict[type, Kind] = {np.ndarray: NUMPY}

# Whether a type needs double precision, and whether it is complex.
_NEEDS = {
    **dict.fromkeys(["float16", "bfloat16", "float32"], (False, False)),
    **dict.fromkeys(["complex32", "complex64"], (False, True)),
    **dict.fromkeys(["bool", "float64"], (True, False)),
    **{f"{integer}{bits}": (True, False) for integer in ("int", "uint") for bits in (8, 16, 32, 64)},
    "complex128": (True, True),
}
REAL_PARTS = {"float32": "float32", "float64": "float64", "complex64": "float32", "complex128": "float64"}


def kind_of(value: object) -> Kind | None:
    """None for what NumPy has yet to turn into a plain array."""
    if isinstance(value, np.ndarray) and value.dtype.hasobject:
        return None
    if kind := _kinds.get(type(value)):
        return kind
    for framework, array_class, ours in _FRAMEWORKS:
        if isinstance(value, getattr(sys.modules.get(framework), array_class, ())):
            found: Kind = importlib.import_module(ours, __package__).KIND
            _kinds[type(value)] = found
            return found
    return None


def _has_masked(value: object) -> bool:
    if isinstance(value, list | tuple):
        return any(map(_has_masked, value))
    return isinstance(value, np.ma.MaskedArray) and bool(value.mask.any())


def _from_objects(array: Array) -> Array:
    """NumPy keeps huge integers as objects, and pandas a table whose columns have different types."""
    for item in array.flat:
        if not isinstance(item, numbers.Number | np.bool_):
            raise TypeError(f"an array of numbers is needed, but an argument is or holds a {type(item).__name__}")
    return array.astype(complex if any(map(np.iscomplexobj, array.flat)) else float)


def _to_numpy(value: Array) -> Array:
    if hasattr(value, "tocsr"):
        raise TypeError("a dense array is needed; call toarray(), or pass a sparse matrix to conjugate_gradient()")
    if _has_masked(value):
        raise ValueError("an array has masked elements, whose hidden values would count; drop or fill them")
    if hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray):
        return np.from_dlpack(value)
    array = np.asarray(value)
    if array.dtype.kind == "O":
        return _from_objects(array)
    is_list = isinstance(value, list | tuple)
    return array.astype(np.promote_types(array.dtype, float)) if is_list and array.dtype.kind in "fc" else array


def _common_element(names: Sequence[str]) -> str:
    """The narrowest of the library's types that holds them all. Integers count as float64."""
    is_double = is_complex = False
    for name in names:
        if name not in _NEEDS:
            raise TypeError(f"an array holds {name}; convert it to float32, float64, complex64 or complex128")
        is_double |= _NEEDS[name][0]
        is_complex |= _NEEDS[name][1]
    if is_complex:
        return "complex128" if is_double else "complex64"
    return "float64" if is_double else "float32"


def _leader(kinds: Sequence[Kind | None], values: Sequence[Array]) -> tuple[Kind, Array]:
    """The kind of the result, and an array that shows its device."""
    if "torch" in sys.modules and all(isinstance(value, list | tuple) for value in values):
        return LISTS, None
    kind, like = NUMPY, None
    for index, own in enumerate(kinds):
        if own is None or own is NUMPY or own is kind:
            continue
        if kind is not NUMPY:
            raise TypeError(f"one array is {kind.name}'s and another {own.name}'s; convert one with from_dlpack()")
        kind, like = own, values[index]
    return kind, like


def unify(*values: Array, last_is_real: str = "") -> tuple[Kind, str, list[Array]]:
    """Returns the kind, the element type, and the values as such arrays. What needs no conversion is not copied.

    `last_is_real` is the name of the last value, if that is to have the real type of the same precision.
    """
    kinds = [kind_of(value) for value in values]
    kind, like = _leader(kinds, values)
    arrays, names = [], []
    for index, own in enumerate(kinds):
        array = values[index] if own else _to_numpy(values[index])
        arrays.append(array)
        names.append((own or NUMPY).elements.get(array.dtype) or (own or NUMPY).element(array))
    element = _common_element(names)
    wanted = [element] * len(values)
    if last_is_real:
        if names[-1].startswith("complex"):
            raise TypeError(f"{last_is_real} must be real, not {names[-1]}")
        wanted[-1] = REAL_PARTS[element]

    for index, own in enumerate(kinds):
        if own is not kind:
            if not isinstance(values[index], list | tuple) and not kind.is_on_cpu(like):
                raise ValueError(f"one array is on the cpu and another on {kind.name}'s GPU; move them to one device")
            arrays[index] = kind.adopt(like, NUMPY.cast(arrays[index], wanted[index]))
        elif kind.elements.get(arrays[index].dtype) != wanted[index]:
            arrays[index] = kind.cast(arrays[index], wanted[index])
    return kind, element, arrays


def unify_pair(a: Array, b: Array) -> tuple[Kind, str, Sequence[Array]]:
    """unify(a, b), in a fraction of a microsecond if there is nothing to do."""
    kind = _kinds.get(type(a))
    if kind is not None and kind is _kinds.get(type(b)):
        element = kind.elements.get(a.dtype)
        if element is not None and a.dtype == b.dtype:
            return kind, element, (a, b)
    return unify(a, b)


def refuse_gradient(operation: str, kind: Kind, *arrays: Array) -> None:
    """A result that silently left the graph would give a wrong gradient further on."""
    if kind.needs_gradient(*arrays):
        raise NotImplementedError(
            f"{operation} has no gradient; detach() its inputs, or use solve() or lstsq() on dense tensors"
        )
