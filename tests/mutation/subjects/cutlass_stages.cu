// Thread 0 feeds a ring of stages by bulk copies, and the warps after its own read them, on CUTLASS's barriers.
#include <cutlass/cutlass.h>

#include <cute/tensor.hpp>

#include <cute/arch/copy_sm90_tma.hpp>
#include <cutlass/arch/barrier.h>

#include "harness.cuh"

constexpr int BLOCKS = ${blocks}, CONSUMERS = ${consumers}, STAGES = ${stages}, TILES = ${tiles}, WEIGHTS = ${weights};
constexpr int BYTES = CONSUMERS * sizeof(int);

using Full = cutlass::arch::ClusterTransactionBarrier;
using Empty = cutlass::arch::ClusterBarrier;

__global__ void stream_tiles(const int *keys, const float *weights, float *out, int tiles) {
  __shared__ alignas(128) int ring[STAGES][CONSUMERS];
  __shared__ uint64_t full[STAGES], empty[STAGES];
  if (threadIdx.x == 0) {
    for (int stage = 0; stage < STAGES; stage++) {
      Full::init(&full[stage], 1);
      Empty::init(&empty[stage], CONSUMERS);
    }
    cutlass::arch::fence_barrier_init();
    cutlass::arch::fence_view_async_shared();
  }
  __syncthreads();
  if (threadIdx.x == 0) {
    for (int tile = 0; tile < tiles; tile++) {
      const int stage = tile % STAGES;
      if (tile >= STAGES) Empty::wait(&empty[stage], (tile / STAGES - 1) % 2);  // @await_empty
      const int *source = keys + (blockIdx.x * tiles + tile) * CONSUMERS;
      Full::arrive_and_expect_tx(&full[stage], BYTES);                          // @expect
      cute::SM90_BULK_COPY_G2S::copy(source, &full[stage], ring[stage], BYTES);  // @copy
    }
  } else if (threadIdx.x >= 32) {
    float sum = 0;
    for (int tile = 0; tile < tiles; tile++) {
      const int stage = tile % STAGES;
      Full::wait(&full[stage], tile / STAGES % 2);  // @await_full
      const int key = ring[stage][threadIdx.x - 32];
      sum += weights[key];           // @weigh
      Empty::arrive(&empty[stage]);  // @release
    }
    out[blockIdx.x * CONSUMERS + threadIdx.x - 32] = sum;
  }
}

int main() {
  start();
  std::vector<int> host_keys = scattered(BLOCKS * TILES * CONSUMERS, WEIGHTS);
  int *keys = upload(host_keys);  // @keys
  stream_tiles<<<BLOCKS, 32 + CONSUMERS>>>(keys, zeros<float>(WEIGHTS), zeros<float>(BLOCKS * CONSUMERS), TILES);
  return finish();
}
