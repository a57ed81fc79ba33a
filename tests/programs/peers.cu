// Block 1 of a cluster of two reads the shared memory of a rank that has left, or with argv[1], of that rank.
#include <cooperative_groups.h>

#include <cstdio>
#include <cstdlib>

__global__ void __cluster_dims__(2) borrow(int *out, int rank) {
  __shared__ int box[32];
  auto cluster = cooperative_groups::this_cluster();
  box[threadIdx.x] = threadIdx.x;
  cluster.sync();
  if (cluster.block_rank() == 0 && rank == 0) return;
  for (long long start = clock64(); clock64() - start < 20000000;) continue;
  const int *theirs = cluster.map_shared_rank(box, cluster.block_rank() ? rank : 0);
  out[threadIdx.x] = theirs[threadIdx.x];  // READS
  cluster.sync();
}

int main(int count, char **arguments) {
  int *out;
  cudaMalloc(&out, 32 * sizeof(int));
  borrow<<<2, 32>>>(out, count > 1 ? atoi(arguments[1]) : 0);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
