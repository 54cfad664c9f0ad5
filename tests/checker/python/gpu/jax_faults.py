"""A NaN that a JAX program hands to cuSOLVER."""

import os

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax.numpy as jnp

a = jnp.sqrt(jnp.eye(40) - 0.5)
jnp.linalg.qr(a)[0].block_until_ready()  # <- nan
