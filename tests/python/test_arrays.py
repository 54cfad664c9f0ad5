"""Layouts, element types, and mixtures of kinds."""

import sys
import tracemalloc
import types

import numpy as np
import pytest
from exact import TYPES, assert_bounded, random_array

import plumbline as pl


def strided(framework, random, values, steps):
    """The same values as a view: its axes lie in a random order, with random steps, and NaN in the gaps."""
    order = random.permutation(values.ndim)
    slices = tuple(slice(None, None, int(step)) for step in random.choice(steps, values.ndim))
    turned = values.transpose(order)
    whole = np.full([n * abs(part.step) for n, part in zip(turned.shape, slices, strict=True)], np.nan, values.dtype)
    whole[slices] = turned
    view = framework.array(whole)[slices]
    back = np.argsort(order).tolist()
    return view.permute(back) if framework.name == "torch" else view.transpose(back)


def check_random_layouts(framework, steps):
    for seed in range(60):
        random = np.random.default_rng(seed)
        dtype = TYPES[seed % 4]
        batch = random.integers(1, 4, random.integers(0, 4))
        a_batch, b_batch = (np.where(random.random(len(batch)) < 0.75, batch, 1) for _ in "ab")
        columns = random.integers(1, 4)
        rows = columns if seed % 8 < 4 else random.integers(1, 5)
        a = random_array(random, (*a_batch, rows, columns), dtype)
        b = random_array(random, (rows,) if seed % 3 == 0 else (*b_batch, rows, random.integers(1, 3)), dtype)
        solver = pl.solve if seed % 8 < 4 else pl.lstsq
        result = solver(strided(framework, random, a, steps), strided(framework, random, b, steps))
        assert_bounded(framework, result, a, b)


def test_strides(with_views):
    check_random_layouts(with_views, [1, 1, 2, 3])


def test_negative_strides(with_negative_strides):
    check_random_layouts(with_negative_strides, [1, -1, 2, -2])


def test_zero_strides(with_views):
    a, b = np.array([[2.0, 1], [1, 3]]), np.array([[5.0]])
    stretch = with_views.module.broadcast_to
    result = pl.solve(stretch(with_views.array(a), (2, 3, 2, 2)), stretch(with_views.array(b), (3, 2, 2)))
    assert_bounded(with_views, result, np.broadcast_to(a, (2, 3, 2, 2)), np.full((2, 2), 5.0))


def test_arrays_are_not_copied():
    a = np.random.default_rng(0).standard_normal((40000, 8))[::-2, ::2]
    a.flags.writeable = False
    tracemalloc.start()
    pl.lstsq(a[:, 1:], a[:, 0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < a[:, 0].nbytes / 10


def in_records(values, padding):
    records = np.zeros(values.shape, [("padding", padding), ("value", values.dtype)])
    records["value"] = values
    return records["value"]


@pytest.mark.parametrize(
    "disguise",
    [
        lambda a: a.astype(a.dtype.newbyteorder()),
        lambda a: in_records(a, "u1"),
        lambda a: in_records(a, "f8"),
        lambda a: np.frombuffer(b"." + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
        lambda a: a.view(np.matrix),
        np.ma.array,
        np.ndarray.tolist,
        lambda a: types.SimpleNamespace(__dlpack__=a.__dlpack__),
    ],
)
def test_odd_host_arrays(disguise):
    x = pl.solve(disguise(np.array([[0, 2j], [4, 0]])), disguise(np.array([[2j], [8]]))).x
    assert isinstance(x, np.ndarray) and x.tolist() == [[2], [1]]


@pytest.mark.parametrize(
    ("of_a", "of_b", "of_x"),
    [
        ("int64", "int64", "float64"),
        ("bool", "uint8", "float64"),
        ("float32", "int8", "float64"),
        ("float32", "float64", "float64"),
        ("float16", "float16", "float32"),
        ("float32", "complex64", "complex64"),
        ("complex64", "float64", "complex128"),
    ],
)
def test_types_are_widened(framework, of_a, of_b, of_x):
    x = framework.host(pl.solve(framework.array([[1, 1], [0, 1]], of_a), framework.array([3, 2], of_b)).x)
    assert x.dtype == of_x and x.tolist() == [1, 2]


def test_a_list_is_float64_on_the_device_of_the_other_operand(framework):
    a, b = framework.array([[1, 0], [0, 1]], "float32"), framework.array([1, 2], "float32")
    for result, want in (pl.solve(a, [0.1, 2]), [0.1, 2]), (pl.solve([[2, 0], [0, 2]], b), [0.5, 1]):
        framework.assert_same_kind(result.x, a)
        assert framework.host(result.x).tolist() == want


@pytest.mark.parametrize("has_torch", [False, True])
def test_lists_alone_give_numpy_arrays(monkeypatch, has_torch):
    monkeypatch.setitem(sys.modules, "torch", sys.modules.get("torch", types.ModuleType("torch")))
    if not has_torch:
        monkeypatch.delitem(sys.modules, "torch")
    x = pl.solve([[2, 0], [0, 4]], [2, 8]).x
    assert isinstance(x, np.ndarray) and repr(x) == "array([1., 2.])"
    assert type(x + 1) is np.ndarray and type(x.sum()) is np.float64
    assert type(x.detach().cpu().numpy() if has_torch else x) is np.ndarray
    assert pl.solve(np.eye(2), x).x.tolist() == [1, 2]


def test_numpy_beside_another_kind(framework):
    b = framework.array([2, 8])
    if framework.place == "gpu":
        with pytest.raises(ValueError, match="one device"):
            pl.solve(np.diag([2.0, 4]), b)
    else:
        framework.assert_same_kind(pl.solve(np.diag([2.0, 4])[::-1], b).x, b)


def test_two_frameworks_are_refused(pytorch, jax_arrays):
    with pytest.raises(TypeError, match="PyTorch's and another JAX's"):
        pl.solve(pytorch.array([[1]]), jax_arrays.array([1]))


def test_lazy_signs_of_tensors_count(pytorch):
    a, b = pytorch.array([[2j]], complex), pytorch.array([4 + 2j], complex)
    assert pytorch.host(pl.solve(a.mH, b.conj()).x).tolist() == [1 + 2j]
    assert pytorch.host(pl.solve(a.conj().imag, b.real).x).tolist() == [-2]


def test_bfloat16_and_sparse_tensors(pytorch):
    torch = pytorch.module
    a, b = pytorch.array([[2]]), pytorch.array([1])
    x = pl.solve(a.to(torch.bfloat16), b.to(torch.bfloat16)).x
    assert x.dtype == torch.float32 and x.item() == 0.5
    with pytest.raises(TypeError, match="to_dense"):
        pl.solve(a.to_sparse(), b)


@pytest.mark.filterwarnings("ignore")
def test_a_trace_is_refused(pytorch):
    if not hasattr(pytorch.module.jit, "trace"):
        pytest.skip("this PyTorch has no torch.jit.trace")
    with pytest.raises(TypeError, match="trace"):
        pytorch.module.jit.trace(lambda a: pl.solve(a, a).x, pytorch.array([[2]]))


def test_jax_keeps_double_precision_where_it_is_off(jax_arrays):
    with jax_arrays.module.enable_x64(False):
        a = jax_arrays.array([[[3, 0], [0, 3]]], "int32")
        for fit in pl.lstsq(a, [1, 2]), pl.lstsq(a[0], [1, 2]):
            assert_bounded(jax_arrays, fit, np.asarray(a, float).reshape(*fit.ranks.shape, 2, 2), np.array([1.0, 2]))


def test_jax_results_share_no_buffer(jax_arrays):
    a = jax_arrays.array([[2]])
    results = [pl.solve(a, jax_arrays.array([value])).x for value in (2, 4, 6)]
    assert [(x + 0).item() for x in results] == [1, 2, 3]


def test_jax_transformations_are_refused(jax_arrays):
    jax, a, b = jax_arrays.module, jax_arrays.array([[2]]), jax_arrays.array([1])
    for transform in jax.jit, jax.grad:
        with pytest.raises(TypeError, match="needs values"):
            transform(lambda b: pl.solve(a, b).x[0])(b)


def test_numbers_held_as_objects_count_as_double():
    assert pl.solve([[2, 0], [0, 4]], [2**80, 8]).x.tolist() == [2.0**79, 2]
    assert pl.solve(np.array([[True, 0.0], [False, 2j]], object), [3, 4]).x.tolist() == [3, -2j]
