// A scan in one pass: each block sums its tile, waits for the total before it, and hands the new one on.
#include <cub/block/block_reduce.cuh>
#include <cuda/atomic>

#include "harness.cuh"

constexpr int BLOCKS = ${blocks}, THREADS = ${threads};

using Reduce = cub::BlockReduce<int, THREADS>;
using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;

__global__ void chain(const int *values, int *ready, int *totals, int *out) {
  __shared__ Reduce::TempStorage reducing;
  __shared__ int before;
  const int at = blockIdx.x * THREADS + threadIdx.x;  // @top
  const int sum = Reduce(reducing).Sum(values[at]);
  if (threadIdx.x == 0) {
    if (blockIdx.x > 0)
      while (Flag(ready[blockIdx.x - 1]).load(cuda::memory_order_acquire) == 0) continue;  // @wait
    before = totals[blockIdx.x];
    totals[blockIdx.x + 1] = before + sum;  // @total
    Flag(ready[blockIdx.x]).store(1, cuda::memory_order_release);  // @publish
  }
  __syncthreads();
  out[at] = before + values[at];
}

int main() {
  start();
  int *values = upload(scattered(BLOCKS * THREADS, 100));
  chain<<<BLOCKS, THREADS>>>(values, zeros<int>(BLOCKS), zeros<int>(BLOCKS + 1), zeros<int>(BLOCKS * THREADS));  // @launch
  return finish();
}
