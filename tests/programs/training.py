"""Trains a small transformer, and prints a step's median time. A batch of 16 is bound by its launches.

TURNS names two FIFOs, with a colon between them. It waits on the first for each turn, and passes it on by the second.
"""

import os
import statistics
import sys
import time

import torch

STEPS_IN_TURN = 5
turns = [os.open(path, os.O_RDWR) for path in os.environ.get("TURNS", "").split(":") if path]

torch.manual_seed(0)
layer = torch.nn.TransformerEncoderLayer(256, 4, 1024, batch_first=True)
model = torch.nn.Sequential(
    torch.nn.Embedding(1000, 256), torch.nn.TransformerEncoder(layer, 4), torch.nn.Linear(256, 1000)
).cuda()
optimiser = torch.optim.AdamW(model.parameters())
tokens = torch.randint(1000, (int(sys.argv[2]) if sys.argv[2:] else 16, 128), device="cuda")
times = []
for step in range(int(sys.argv[1])):
    if turns and step % STEPS_IN_TURN == 0:
        os.read(turns[0], 1)
    start = time.perf_counter()
    loss = torch.nn.functional.cross_entropy(model(tokens).flatten(0, 1), tokens.flatten())
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    loss.item()
    times.append(time.perf_counter() - start)
    if turns and len(times) % STEPS_IN_TURN == 0:
        os.write(turns[1], b".")
print(f"{1e3 * statistics.median(times):.3f} ms per step")
