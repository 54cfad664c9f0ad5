"""Dense and sparse linear algebra and a few gradient steps in JAX. Prints a digest of the results."""

import hashlib
import os

os.environ["XLA_FLAGS"] = "--xla_gpu_autotune_level=0 --xla_gpu_enable_triton_gemm=false"  # The same kernels each run.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import sparse

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_bcoo_cusparse_lowering", True)
generator = np.random.default_rng(0)
digest = hashlib.sha256()


def record(*results):
    for result in results:
        digest.update(np.asarray(result).tobytes())


@jax.jit
def factorizations(a, b):
    positive = a @ a.mT + a.shape[-1] * jnp.eye(a.shape[-1], dtype=a.dtype)
    triangle = jax.scipy.linalg.solve_triangular(jnp.linalg.cholesky(positive), b, lower=True)
    return jnp.linalg.solve(a, b), triangle, *jnp.linalg.qr(b), *jnp.linalg.svd(a), *jnp.linalg.eigh(positive)


@jax.jit
def step(weights, x, y):
    gradient = jax.grad(lambda w: jnp.mean((jnp.tanh(x @ w[0]) @ w[1] - y) ** 2))(weights)
    return [w - 0.1 * g for w, g in zip(weights, gradient, strict=True)]


def random(*shape, dtype=np.float32):
    return jnp.asarray(generator.standard_normal(shape).astype(dtype))


record(*factorizations(random(60, 60, dtype=np.float64), random(60, 3, dtype=np.float64)))
record(*factorizations(random(4, 12, 12), random(4, 12, 3)))
parameters, inputs, targets = [random(32, 64), random(64, 8)], random(256, 32), random(256, 8)
for _ in range(10):
    parameters = step(parameters, inputs, targets)
record(*parameters)
values = generator.standard_normal((100, 100)) * (generator.random((100, 100)) < 0.05)
vector = random(100, dtype=np.float64)
np.testing.assert_allclose(
    jax.jit(lambda m, v: m @ v)(sparse.BCSR.fromdense(values), vector), values @ vector, atol=1e-12
)
record(jax.lax.linalg.tridiagonal_solve(vector.at[0].set(0), vector + 9, vector.at[-1].set(0), vector[:, None]))
print(digest.hexdigest())
