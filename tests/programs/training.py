"""Trains a small transformer, and prints a step's median time. A batch of 16 is bound by its launches."""

import statistics
import sys
import time

import torch

torch.manual_seed(0)
layer = torch.nn.TransformerEncoderLayer(256, 4, 1024, batch_first=True)
model = torch.nn.Sequential(
    torch.nn.Embedding(1000, 256), torch.nn.TransformerEncoder(layer, 4), torch.nn.Linear(256, 1000)
).cuda()
optimiser = torch.optim.AdamW(model.parameters())
tokens = torch.randint(1000, (int(sys.argv[2]) if sys.argv[2:] else 16, 128), device="cuda")
times = []
for _ in range(int(sys.argv[1])):
    start = time.perf_counter()
    loss = torch.nn.functional.cross_entropy(model(tokens).flatten(0, 1), tokens.flatten())
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    loss.item()
    times.append(time.perf_counter() - start)
print(f"{1e3 * statistics.median(times):.3f} ms per step")
