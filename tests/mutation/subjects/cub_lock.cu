// Round after round, each block finds the greatest value of a tile, and notes it and its owner under a lock.
#include <cub/block/block_reduce.cuh>
#include <cuda/functional>

#include "harness.cuh"

constexpr int BLOCKS = ${blocks}, THREADS = ${threads}, ROUNDS = ${rounds};

using Reduce = cub::BlockReduce<int, THREADS>;

__global__ void find_best(const int *values, int *lock, volatile int *best, int rounds) {
  __shared__ Reduce::TempStorage reducing;
  for (int round = 0; round < rounds; round++) {
    const int value = values[(round * BLOCKS + blockIdx.x) * THREADS + threadIdx.x];
    const int most = Reduce(reducing).Reduce(value, cuda::maximum<int>());
    if (threadIdx.x == 0) {
      while (atomicCAS(lock, 0, 1) != 0) continue;  // @lock
      if (most > best[0]) {
        best[0] = most;
        best[1] = blockIdx.x;
      }
      __threadfence();
      atomicExch(lock, 0);  // @unlock
    }
    __syncthreads();
  }
}

int main() {
  start();
  int *values = upload(scattered(ROUNDS * BLOCKS * THREADS, 100003));
  find_best<<<BLOCKS, THREADS>>>(values, zeros<int>(1), zeros<int>(2), ROUNDS);
  return finish();
}
