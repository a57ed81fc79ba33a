"""A PyTorch job that waits for a kernel, which gives up after about twenty seconds."""
import torch


def step():
    torch.cuda._sleep(40_000_000_000)
    print("launched", flush=True)
    torch.cuda.synchronize()  # WAITS


step()
print("finished")
