"""Tests that take `framework` run for every kind of array on every device, and are skipped where one is missing."""

import functools
import importlib.util
import os

import numpy as np
import pytest

collect_ignore = ["test_pytest_plugin.py"]  # It needs the checker's test programs, and runs with them.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # JAX shares the GPU here.


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail where a framework or a GPU is missing")


class Framework:
    """Carries NumPy's arrays to a framework's device and back."""

    def __init__(self, name):
        self.name, _, self.place = name.partition("-")
        self.module = importlib.import_module(self.name)
        if self.name == "jax":
            self.module.config.update("jax_enable_x64", True)
            self.device = self.module.devices(self.place)[0]
        elif self.name == "torch":
            self.device = "cuda" if self.place == "gpu" else "cpu"
        self.array([0])

    def array(self, values, dtype=None):
        host = np.array(values, dtype or getattr(values, "dtype", float))
        if self.name == "torch":
            return self.module.from_numpy(host).to(self.device)
        if self.name == "jax":
            return self.module.device_put(host, self.device)
        return self.module.asarray(host)

    def host(self, array):
        if self.name == "torch":
            return array.detach().cpu().resolve_conj().numpy()
        return array.get() if self.name == "cupy" else np.asarray(array)

    def assert_same_kind(self, result, source):
        assert type(result) is type(source)
        assert result.__dlpack_device__() == source.__dlpack_device__()


@functools.cache
def open_framework(name):
    """The framework, or why there is none."""
    if importlib.util.find_spec(name.partition("-")[0]) is None:
        return f"{name}: not installed"
    if name.endswith("gpu") and not any(map(os.path.exists, ["/dev/nvidiactl", "/dev/dxg"])):
        return f"{name}: no GPU"
    return Framework(name)


def fixture_of(*names):
    @pytest.fixture(params=names)
    def fixture(request):
        found = open_framework(request.param)
        if isinstance(found, str):
            (pytest.fail if request.config.getoption("--no-skips") else pytest.skip)(found)
        return found

    return fixture


framework = fixture_of("numpy-cpu", "torch-cpu", "jax-cpu", "torch-gpu", "cupy-gpu", "jax-gpu")
with_views = fixture_of("numpy-cpu", "torch-cpu", "torch-gpu", "cupy-gpu")
with_negative_strides = fixture_of("numpy-cpu", "cupy-gpu")
with_sparse = fixture_of("numpy-cpu", "torch-cpu", "torch-gpu", "cupy-gpu")
with_streams = fixture_of("torch-gpu", "cupy-gpu")
on_gpu = fixture_of("torch-gpu", "cupy-gpu", "jax-gpu")
pytorch = fixture_of("torch-cpu", "torch-gpu")
jax_arrays = fixture_of("jax-cpu", "jax-gpu")
