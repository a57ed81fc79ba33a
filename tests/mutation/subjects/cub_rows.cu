// Each block sums the start of one row of a table of over 2 GB. One block's row lies past the first 2 GB.
#include <cub/block/block_reduce.cuh>

#include "harness.cuh"

constexpr int BLOCKS = ${blocks}, THREADS = ${threads}, WIDTH = ${width};
constexpr int FAR_BLOCK = ${far_block}, FAR_ROW = ${far_row};

using Reduce = cub::BlockReduce<int, THREADS>;

__global__ void sum_rows(const int *rows, const char *table, int *sums, int width) {
  __shared__ Reduce::TempStorage reducing;
  const int row = rows[blockIdx.x];
  const long long at = (long long)row * width + threadIdx.x;  // @index
  const int cell = table[at];                                 // @read
  const int sum = Reduce(reducing).Sum(cell);
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

int main() {
  start();
  std::vector<int> host_rows = scattered(BLOCKS, 1000);
  host_rows[FAR_BLOCK] = FAR_ROW;
  int *rows = upload(host_rows), *sums = zeros<int>(BLOCKS);
  sum_rows<<<BLOCKS, THREADS>>>(rows, zeros<char>((FAR_ROW + 1LL) * WIDTH), sums, WIDTH);
  return finish();
}
