// One hang per run, chosen by argv[1], in 2 blocks of 128 threads; only block 1 hangs. Whatever spins gives up
// after some twenty seconds, and an alarm ends the program then in any case.
#include <unistd.h>

#include <cstdio>
#include <cstring>

__device__ __forceinline__ bool patient(long long start) { return clock64() - start < 40000000000LL; }

__global__ void locked(int *lock) {
  long long start = clock64();
  if (blockIdx.x == 1 && threadIdx.x == 64)
    while (atomicCAS(lock + 1, 0, 1) != 0 && patient(start)) continue;  // LOCK
  __syncthreads();  // LOCKED
  lock[2] = 1;
}

// Warps 0 to 2 meet at barrier 1, but one thread of warp 2 is late. Warp 3 has no part in it.
__global__ void named(volatile int *flag) {
  long long start = clock64();
  if (blockIdx.x == 0 || threadIdx.x >= 96) return;
  if (threadIdx.x == 70)
    while (*flag == 0 && patient(start)) continue;  // LATE
  __syncwarp();
  asm volatile("bar.sync 1, 96;");  // NAMED
  flag[2] = 1;
}

// Half of warp 1 waits for the whole warp, whose other half waits for the whole block.
__global__ void split(volatile int *flag) {
  if (blockIdx.x == 1 && threadIdx.x / 16 == 2) {
    flag[3] = 1;
    __syncwarp(flag[1] ? ~0u : 0xffff);  // SYNCWARP
    flag[3] = 2;
  }
  __syncthreads();  // SPLIT
  flag[2] = 1;
}

// The barrier is for 128 threads, and warp 3 has left.
__global__ void deserted(volatile int *flag) {
  if (blockIdx.x == 0 || threadIdx.x >= 96) return;
  asm volatile("bar.sync 2, 128;");  // DESERTED
  flag[2] = 1;
}

__global__ void crossed(volatile int *flag) {
  if (blockIdx.x == 0) return;
  if (threadIdx.x < 96)
    asm volatile("bar.sync 1, 128;");  // FIRST
  else
    asm volatile("bar.sync 2, 128;");  // SECOND
  flag[2] = 1;
}

// Thread 9 leaves without arriving.
__global__ void mbarrier(volatile int *flag) {
  __shared__ unsigned long long gate;
  unsigned at = __cvta_generic_to_shared(&gate), is_open = 0;
  unsigned long long ticket;
  long long start = clock64();
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 128;" ::"r"(at));
  __syncthreads();
  if (blockIdx.x == 1 && threadIdx.x == 9) return;
  asm volatile("mbarrier.arrive.shared.b64 %0, [%1];" : "=l"(ticket) : "r"(at));
  while (!is_open && patient(start))
    asm volatile("{.reg .pred p; mbarrier.try_wait.shared.b64 p, [%1], %2; selp.u32 %0, 1, 0, p;}" : "=r"(is_open) : "r"(at), "l"(ticket));  // GATE
  flag[2] = 1;
}

// The count steps over its end.
__global__ void endless(volatile int *flag) {
  long long start = clock64();
  unsigned count = flag[0] + (blockIdx.x == 1 && threadIdx.x == 100 ? 7 : 8);
  while (count != 0 && patient(start)) count -= 2;  // ENDLESS
  __syncthreads();  // AFTER
  flag[2] = count;
}

// Not a hang: it is only slow.
__global__ void busy(volatile int *flag) {
  __shared__ float ring[128];
  long long start = clock64();
  float level = threadIdx.x;
  for (int round = 0; !__syncthreads_or(!patient(start)); round++) {
    ring[threadIdx.x] = level;
    __syncthreads();
    for (int at = 0; at < 128; at++) level = level * 0.5f + ring[at];
    flag[4 + threadIdx.x] = round;
  }
  flag[2] = level;
}

#define RUN(kernel) \
  if (!strcmp(argv[1], #kernel)) kernel<<<2, 128>>>(flags)

int main(int, char **argv) {
  int *flags, start[256] = {0, 1};
  alarm(25);
  cudaMalloc(&flags, sizeof start);
  cudaMemcpy(flags, start, sizeof start, cudaMemcpyHostToDevice);
  RUN(locked);
  RUN(named);
  RUN(split);
  RUN(deserted);
  RUN(crossed);
  RUN(mbarrier);
  RUN(endless);
  RUN(busy);
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
