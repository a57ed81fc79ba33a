// Each tile of threads sums a row of vectors. The first half of each warp also swaps values, under a mask.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "harness.cuh"

namespace cg = cooperative_groups;

constexpr int BLOCKS = ${blocks}, THREADS = ${threads}, TILE = ${tile}, TILES = BLOCKS * THREADS / TILE;

__global__ void sum_tiles(const float *values, const int *starts, const unsigned *masks, float *sums) {
  __shared__ volatile float swapped[THREADS];
  const cg::thread_block block = cg::this_thread_block();
  const auto tile = cg::tiled_partition<TILE>(block);
  const int row = blockIdx.x * tile.meta_group_size() + tile.meta_group_rank();
  const int start = cg::invoke_one_broadcast(tile, [&] { return starts[row]; });
  const float4 four = reinterpret_cast<const float4 *>(values + start)[tile.thread_rank()];  // @read
  const float sum = cg::reduce(tile, four.x + four.y + four.z + four.w, cg::plus<float>());  // @sum
  const unsigned mask = masks[(blockIdx.x * THREADS + threadIdx.x) / 32];
  swapped[threadIdx.x] = sum;
  if (threadIdx.x % 32 < 16) {
    swapped[threadIdx.x + 16] = four.x;
    __syncwarp(mask);  // @swap
    swapped[threadIdx.x] = swapped[(threadIdx.x ^ 1) + 16];
  }
  block.sync();
  if (tile.thread_rank() == 0) sums[row] = sum + swapped[THREADS - 1 - threadIdx.x];
}

int main() {
  start();
  std::vector<int> host_starts(TILES);
  for (int row = 0; row < TILES; row++) host_starts[row] = row * TILE * 4;
  std::vector<unsigned> host_masks(BLOCKS * THREADS / 32, 0xffff);
  float *values = zeros<float>((TILES + 1) * TILE * 4);  // @inputs
  sum_tiles<<<BLOCKS, THREADS>>>(values, upload(host_starts), upload(host_masks), zeros<float>(TILES));  // @launch
  return finish();
}
