"""Correct PyTorch work of many kinds, which no check may stop. It prints a digest of each result's bits.

argv[1] is the type: float32, float16 or bfloat16.
"""

import hashlib
import os
import sys

os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"

import torch
from torch.nn import functional

torch.manual_seed(1)
torch.use_deterministic_algorithms(True, warn_only=True)


def masked_softmax(new):
    causal = torch.ones(33, 33, dtype=torch.bool, device="cuda").tril()
    return new(5, 33, 33).masked_fill(~causal, float("-inf")).softmax(-1)


def with_gradient(new):
    weights = new(65, 33).requires_grad_()
    functional.gelu(new(17, 65) @ weights).square().mean().backward()
    return weights.grad


def in_mixed_precision(new):
    with torch.autocast("cuda", torch.bfloat16):
        return functional.linear(new(31, 64), new(48, 64)).relu()


def in_a_graph(new):
    given, graph = new(1000), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = given.tanh() * 2
    graph.replay()
    return result


def indices(limit, *shape):
    return torch.randint(limit, shape, device="cuda")


WORKLOADS = {
    "product": lambda new: new(257, 130) @ new(130, 67),
    "batched product": lambda new: new(3, 128, 64) @ new(3, 64, 256),
    "attention": lambda new: functional.scaled_dot_product_attention(
        new(2, 4, 100, 64), new(2, 4, 100, 64), new(2, 4, 100, 64), is_causal=True
    ),
    "masked softmax": masked_softmax,
    "wide softmax": lambda new: new(3, 5001).log_softmax(-1),
    "convolution": lambda new: functional.conv2d(new(2, 16, 31, 31), new(8, 16, 3, 3), padding=1),
    "pooling": lambda new: functional.max_pool2d(new(2, 3, 17, 17), 3, padding=1),
    "layer norm": lambda new: functional.layer_norm(new(9, 777), (777,)),
    "batch norm": lambda new: functional.batch_norm(new(4, 6, 9, 9), None, None, training=True),
    "cross entropy": lambda new: functional.cross_entropy(new(40, 100), indices(100, 40)),
    "embedding": lambda new: functional.embedding(indices(50, 7, 9), new(50, 24)),
    "sort": lambda new: new(30001).sort().indices,
    "largest": lambda new: new(11, 999).topk(5).indices - 1,
    "reductions": lambda new: new(70, 1001).var(1) + new(70, 1001).amax(1),
    "slices": lambda new: torch.cat([new(9, 11)[:, 1:].flip(0), new(9, 3)], 1).t().contiguous(),
    "gradient": with_gradient,
    "mixed precision": in_mixed_precision,
    "graph": in_a_graph,
}

dtype = getattr(torch, sys.argv[1])
for name, work in WORKLOADS.items():
    result = work(lambda *shape: torch.randn(shape, device="cuda", dtype=dtype))
    bits = result.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy().tobytes()
    print(name, hashlib.sha256(bits).hexdigest()[:16], flush=True)
print("all done")
