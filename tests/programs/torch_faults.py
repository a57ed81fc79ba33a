"""One fault in PyTorch, chosen by argv[1]: backward, triton or expandable."""

import os
import sys

mode = sys.argv[1]
if mode == "expandable":
    os.environ["PYTORCH_CUDA_ALLOC_CONF"] = "expandable_segments:True"

import torch  # noqa: E402
import triton  # noqa: E402
import triton.language as tl  # noqa: E402


@triton.jit
def take_rows(table, rows, out, WIDTH: tl.constexpr):
    columns = tl.arange(0, WIDTH)
    row = tl.load(rows + tl.program_id(0))
    tl.store(out + tl.program_id(0) * WIDTH + columns, tl.load(table + row * WIDTH + columns) + 1)  # TAKES
    tl.debug_barrier()


if mode == "backward":
    scores, picks = torch.ones(8, 16, device="cuda", requires_grad=True), torch.zeros(8, 1, dtype=torch.long).cuda()
    loss = scores.gather(1, picks).sum()
    picks.data[5] = 4242
    loss.backward()  # BACKWARD
elif mode == "triton":
    weights, rows = torch.ones(100, 64, device="cuda"), torch.arange(8, device="cuda")  # MAKES
    rows[3] = 1 << 30
    take_rows[(8,)](weights, rows, torch.empty(8, 64, device="cuda"), 64)  # LAUNCHES
elif mode == "expandable":
    total, part = torch.ones(1 << 25, device="cuda"), torch.ones(1 << 25, device="cuda")  # GROWS
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        total.add_(part)  # CAPTURES
    del part  # DELETES
    torch.cuda.empty_cache()
    graph.replay()
torch.cuda.synchronize()
