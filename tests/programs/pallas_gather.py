"""A JAX Pallas kernel that gathers with one wild index, in its second call."""

import jax
import jax.numpy as jnp
from jax.experimental import pallas
from jax.experimental.pallas import triton


def gather_kernel(table, ids, out):
    out[...] = table[ids[...]]


@jax.jit
def gather(table, ids):
    shape = jax.ShapeDtypeStruct(ids.shape, table.dtype)
    return pallas.pallas_call(gather_kernel, out_shape=shape, compiler_params=triton.CompilerParams())(table, ids)


table, ids = jnp.arange(1024, dtype=jnp.float32), jnp.arange(128, dtype=jnp.int32)
print(gather(table, ids).sum())
wild = ids.at[17].set(-2_000_000_000)
out = gather(table, wild)  # WILD
print(out.sum())
