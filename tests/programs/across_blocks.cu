// One mistake per run, chosen by argv[1]: three hangs that reach across blocks, and a crash of the host on a device
// pointer. Whatever spins gives up after some twenty seconds, and an alarm ends the program then in any case.
#include <cooperative_groups.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

namespace cg = cooperative_groups;

__device__ __forceinline__ bool patient(long long start) { return clock64() - start < 40000000000LL; }

// In block 1, warp 1 waits for its block while the rest wait for the cluster.
__global__ void __cluster_dims__(2) stray(int *data) {
  if (blockIdx.x == 1 && threadIdx.x >= 32)
    __syncthreads();  // STRAY
  else
    cg::this_cluster().sync();  // CLUSTER
  data[threadIdx.x] = 1;
}

// Thread 5 of block 1 keeps its cluster waiting.
__global__ void __cluster_dims__(2) late(volatile int *flag) {
  long long start = clock64();
  if (blockIdx.x == 1 && threadIdx.x == 5)
    while (*flag == 0 && patient(start)) continue;  // LATE
  cg::this_cluster().sync();
  flag[8 + threadIdx.x] = 1;
}

// A grid barrier by hand, for three blocks more than the GPU holds.
__global__ void crowded(int *arrived) {
  long long start = clock64();
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x && patient(start)) continue;  // CROWDED
  }
  __syncthreads();
  arrived[1] = 1;
}

static int blocks_that_fit(int threads) {
  int sms, each;
  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, crowded, threads, 0);
  return sms * each;
}

int main(int, char **argv) {
  int *data;
  alarm(25);
  cudaMalloc(&data, 1024);
  cudaMemset(data, 0, 1024);
  if (!strcmp(argv[1], "stray")) stray<<<2, 64>>>(data);
  if (!strcmp(argv[1], "late")) late<<<2, 64>>>(data);
  if (!strcmp(argv[1], "crowded")) crowded<<<blocks_that_fit(1024) + 3, 1024>>>(data);
  if (!strcmp(argv[1], "sorted")) std::sort(data, data + 256);  // SORTS
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
