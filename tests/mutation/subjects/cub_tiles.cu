// Each block loads a tile of keys, bins and weighs them, scans the weights, and stores them in reverse.
#include <cub/block/block_load.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

#include "harness.cuh"

constexpr int BLOCKS = ${blocks}, THREADS = ${threads}, ITEMS = ${items}, TILE = THREADS * ITEMS;
constexpr int BINS = ${bins}, WEIGHTS = ${weights};

using Load = cub::BlockLoad<int, THREADS, ITEMS, cub::BLOCK_LOAD_DIRECT>;
using Scan = cub::BlockScan<float, THREADS>;
using Store = cub::BlockStore<float, THREADS, ITEMS, cub::BLOCK_STORE_DIRECT>;

__global__ void weigh_tiles(const int *keys, const float *weights, const int *starts, const int *places, float *out) {
  __shared__ Load::TempStorage loading;
  __shared__ Scan::TempStorage scanning;
  __shared__ Store::TempStorage storing;
  __shared__ int bins[BINS];
  extern __shared__ double staged[];
  int own[ITEMS];
  float sums[ITEMS];

  if (threadIdx.x < BINS) bins[threadIdx.x] = 0;
  const int start = starts[blockIdx.x];
  Load(loading).Load(keys + start, own);  // @load
  __syncthreads();
  for (int item = 0; item < ITEMS; item++) {
    atomicAdd(&bins[own[item] & (BINS - 1)], 1);  // @bin
    sums[item] = weights[own[item]];              // @weigh
  }
  Scan(scanning).InclusiveSum(sums, sums);  // @scan
  for (int item = 0; item < ITEMS; item++)
    staged[threadIdx.x * ITEMS + item] = sums[item];  // @stage
  __syncthreads();
  for (int item = 0; item < ITEMS; item++)
    sums[item] = staged[TILE - 1 - threadIdx.x * ITEMS - item] + bins[item];
  const int place = places[blockIdx.x];
  Store(storing).Store(out + place, sums);  // @store
}

int main() {
  start();
  std::vector<int> host_keys = scattered(BLOCKS * TILE, BINS), host_starts(BLOCKS), host_places(BLOCKS);
  for (int block = 0; block < BLOCKS; block++) {
    host_starts[block] = block * TILE;
    host_places[block] = (BLOCKS - 1 - block) * TILE;
  }
  int *keys = upload(host_keys), *starts = upload(host_starts), *places = upload(host_places);  // @inputs
  float *weights = zeros<float>(WEIGHTS);   // @weights
  float *out = zeros<float>(BLOCKS * TILE);  // @out
  weigh_tiles<<<BLOCKS, THREADS, TILE * sizeof(double)>>>(keys, weights, starts, places, out);  // @launch
  return finish();
}
