// Correct kernels that are made of CUB's, Thrust's and cooperative groups' parts. Each takes two buffers of
// 500 words and that count, and runs in 2 blocks of 64 threads. A line that a test names ends in a comment.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <thrust/binary_search.h>
#include <thrust/complex.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>

#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

#define KERNEL(name) extern "C" __global__ void name(float *out, const float *in, int count)
#define AT (blockIdx.x * THREADS + threadIdx.x)
#define TILE (blockIdx.x * THREADS * ITEMS)
enum { THREADS = 64, ITEMS = 4 };

using Load = cub::BlockLoad<float, THREADS, ITEMS, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
using Store = cub::BlockStore<float, THREADS, ITEMS, cub::BLOCK_STORE_TRANSPOSE>;

// The last tile is not full, and its padding must not get out.
template <typename Work>
__device__ void with_tile(float *out, const float *in, int count, float padding, Work work) {
  __shared__ Load::TempStorage loading;
  __shared__ Store::TempStorage storing;
  float items[ITEMS];
  Load(loading).Load(in + TILE, items, count - TILE, padding);  // loads a tile
  work(items);
  Store(storing).Store(out + TILE, items, count - TILE);
}

KERNEL(scan_tiles) {
  using Scan = cub::BlockScan<float, THREADS>;
  __shared__ Scan::TempStorage room;
  with_tile(out, in, count, NAN, [&](float(&items)[ITEMS]) { Scan(room).InclusiveSum(items, items); });  // scans
}

// It makes integers of the floats, which look like NaNs.
KERNEL(radix_sort) {
  using Sort = cub::BlockRadixSort<float, THREADS, ITEMS>;
  __shared__ Sort::TempStorage room;
  with_tile(out, in, count, -INFINITY, [&](float(&items)[ITEMS]) { Sort(room).SortDescending(items); });
}

KERNEL(merge_sort) {
  using Sort = cub::BlockMergeSort<float, THREADS, ITEMS>;
  __shared__ Sort::TempStorage room;
  with_tile(out, in, count, INFINITY,
            [&](float(&items)[ITEMS]) { Sort(room).Sort(items, cuda::std::less<float>()); });
}

// The threads past the count hold rubbish.
KERNEL(sum_some) {
  using Reduce = cub::BlockReduce<float, THREADS>;
  __shared__ Reduce::TempStorage room;
  const float sum = Reduce(room).Sum(threadIdx.x < 40 ? in[AT] : NAN, 40);  // sums
  if (!threadIdx.x) out[blockIdx.x] = sum;
}

// An index of -1 has the bits of a NaN, and is stored beside a float.
KERNEL(find_largest) {
  using Pair = cub::KeyValuePair<int, float>;
  using Reduce = cub::BlockReduce<Pair, THREADS>;
  __shared__ Reduce::TempStorage room;
  const Pair best = Reduce(room).Reduce(Pair(-1 - (int)AT, in[AT] * 2), cub::ArgMax());  // compares
  if (!threadIdx.x) ((Pair *)out)[blockIdx.x] = best;
}

KERNEL(histogram) {
  using Histogram = cub::BlockHistogram<int, THREADS, 1, THREADS, cub::BLOCK_HISTO_SORT>;
  __shared__ Histogram::TempStorage room;
  __shared__ int bins[THREADS];
  int item[] = {(int)in[AT] & 7};  // picks a bin
  Histogram(room).Histogram(item, bins);
  __syncthreads();
  ((int *)out)[AT] = -bins[threadIdx.x];
}

KERNEL(normalise) {
  namespace groups = cooperative_groups;
  const auto tile = groups::tiled_partition<16>(groups::this_thread_block());
  const float spread = in[AT] - groups::reduce(tile, in[AT], groups::plus<float>()) / 16;  // centres
  out[AT] = spread * rsqrtf(groups::reduce(tile, spread * spread, groups::plus<float>()) + 1e-5f);
}

// Its pointers come to rest one past the end.
KERNEL(search) {
  const float *end = in + count, *found = thrust::lower_bound(thrust::seq, in, end, AT * 5.0f);  // searches
  out[AT] = found == end ? *thrust::max_element(thrust::seq, end - 3, end) : *found;
}

KERNEL(turn) {
  using Complex = thrust::complex<float>;
  const Complex own = ((const Complex *)in)[AT];  // loads a pair
  ((Complex *)out)[AT] = own * thrust::conj(own) / Complex(1, in[0]);  // turns
}
