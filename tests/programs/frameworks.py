"""One small kernel under the framework that argv[1] names. Each prints "last 62"."""

import ctypes
import subprocess
import sys


def with_torch():
    import torch

    return (torch.arange(32, device="cuda") * 2)[-1].item()


def with_triton():
    global tl
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def double(out):
        lanes = tl.arange(0, 32)
        tl.store(out + lanes, lanes * 2)  # TRITON

    out = torch.empty(32, dtype=torch.int32, device="cuda")
    double[(1,)](out, num_warps=1)
    return out[-1].item()


def with_cupy():
    import cupy

    source = 'extern "C" __global__ void twice(int *out, int factor) {\n  out[threadIdx.x] = threadIdx.x * factor;\n}'
    out = cupy.empty(32, dtype=cupy.int32)
    cupy.RawKernel(source, "twice", options=("-G",))((1,), (32,), (out, cupy.int32(2)))
    return int(out[-1])


def with_numba():
    global cuda
    import numpy

    if not hasattr(numpy, "row_stack"):  # Numba still uses this name, which NumPy has dropped.
        numpy.row_stack = numpy.vstack
    from numba import cuda

    @cuda.jit(debug=True, opt=False)
    def double(out):
        lane = cuda.threadIdx.x
        out[lane] = lane * 2  # NUMBA

    out = cuda.to_device(numpy.zeros(32, dtype=numpy.int32))
    double[1, 32](out)
    return out.copy_to_host()[-1]


def with_launcher():
    """As torchrun does, it starts CUDA only to count the GPUs, and leaves the work to argv[2]."""
    ctypes.CDLL("libcuda.so.1").cuInit(0)
    subprocess.run(["sh", "-c", sys.argv[2] + "; true"], check=True)
    return 62


print("last", globals()["with_" + sys.argv[1]]())
