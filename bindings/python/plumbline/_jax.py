"""JAX's arrays. JAX shows no stream, so a call waits for its inputs, and finishes its own work before it returns.

Results are JAX's own buffers, filled before anything else has seen them. A buffer of the library's could be reused
while JAX's queued work still reads it. Double precision stays double even where jax_enable_x64 is off.
"""

import jax
import jax.numpy as jnp

from ._kind import Array, Kind, Shape


def _zeros(like: Array, shape: Shape, element: str) -> Array:
    return jnp.zeros(shape, element)


# Compiled, it takes the device from `like`, and is several times quicker than jnp.zeros(device=...).
_zeros_beside = jax.jit(_zeros, static_argnums=(1, 2), keep_unused=True)


def _concrete(array: Array) -> Array:
    if isinstance(array, jax.core.Tracer):
        raise TypeError("plumbline needs values, so it cannot run under jax.jit, grad or vmap; call it outside them")
    return array


class JaxKind(Kind):
    name = "JAX"

    def export(self, array: Array) -> object:
        return _concrete(array).block_until_ready().__dlpack__()

    def stream(self, array: Array) -> None:
        return None

    def is_on_cpu(self, array: Array) -> bool:
        return all(device.platform == "cpu" for device in _concrete(array).devices())

    def empty(self, like: Array, shape: Shape, element: str) -> Array:
        with jax.enable_x64(True):
            return _zeros_beside(like, shape, element)

    def adopt(self, like: Array, host: Array) -> Array:
        with jax.enable_x64(True):
            return jax.device_put(host, _concrete(like).device)

    def cast(self, array: Array, element: str) -> Array:
        with jax.enable_x64(True):
            return array.astype(element)

    def reshape(self, array: Array, shape: Shape) -> Array:
        with jax.enable_x64(True):
            return array.reshape(shape)

    def contiguous(self, array: Array) -> Array:
        return array


KIND = JaxKind()
