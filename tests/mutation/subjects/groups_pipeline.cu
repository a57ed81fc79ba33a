// One warp of each block produces tiles and the others consume them, through two of libcu++'s barriers.
#include <cooperative_groups.h>

#include <cuda/barrier>

#include "harness.cuh"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;

constexpr int BLOCKS = ${blocks}, THREADS = ${threads}, PRODUCER = ${producer}, ROUNDS = ${rounds};

__global__ void hand_over(const int *values, int *out, int rounds) {
  __shared__ cuda::barrier<cuda::thread_scope_block> ready, taken;
  __shared__ int tile[32];
  const cg::thread_block block = cg::this_thread_block();
  const auto warp = cg::tiled_partition<32>(block);
  int sum = 0;
  if (block.thread_rank() == 0) {
    init(&ready, THREADS);  // @count
    init(&taken, THREADS);
  }
  block.sync();
  if (warp.meta_group_rank() == PRODUCER) {
    for (int round = 0; round < rounds; round++) {                        // @produce
      tile[warp.thread_rank()] = values[round * 32 + warp.thread_rank()];  // @fill
      (void)ready.arrive();
      taken.arrive_and_wait();  // @await_taken
    }
  } else {
    for (int round = 0; round < rounds; round++) {
      ready.arrive_and_wait();  // @await_ready
      sum += tile[warp.thread_rank()];
      (void)taken.arrive();  // @release
    }
  }
  block.sync();  // @end
  out[blockIdx.x * THREADS + threadIdx.x] = sum + tile[0];
}

int main() {
  start();
  hand_over<<<BLOCKS, THREADS>>>(upload(scattered(ROUNDS * 32, 100)), zeros<int>(BLOCKS * THREADS), ROUNDS);
  return finish();
}
