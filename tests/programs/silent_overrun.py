"""A Triton kernel stores past its tensor, into the next one of PyTorch's pool, or with 1023 into its own padding."""

import sys

import torch
import triton
import triton.language as tl


@triton.jit
def fill(cells, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(cells + offsets, 1.0)  # has no mask


out = torch.zeros(int(sys.argv[1]) if sys.argv[1:] else 896, device="cuda")
neighbour = torch.zeros(896, device="cuda")
fill[(4,)](out, BLOCK=256)
print("spoilt:", int(neighbour.count_nonzero()))
