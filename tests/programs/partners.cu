// One kernel waits for a flag that a second, in another stream, sets. It gives up after some twenty seconds, and then
// the program prints 0 in place of 1.
#include <cstdio>

__global__ void waits(volatile int *flag) {
  for (long long start = clock64(); !flag[0] && clock64() - start < 40000000000LL;) continue;
  flag[1] = flag[0];
}

__global__ void signals(volatile int *flag) {
  if (threadIdx.x == 7) flag[0] = 1;  // SIGNALS
}

extern "C" __attribute__((noinline)) void between() { fflush(stdout); }

int main() {
  int *flags, seen = 0;
  cudaStream_t first, second;
  cudaStreamCreate(&first), cudaStreamCreate(&second);
  cudaMalloc(&flags, 2 * sizeof *flags);
  // Loading a kernel can wait for those that run.
  signals<<<1, 1>>>(flags);
  cudaMemset(flags, 0, 2 * sizeof *flags);
  waits<<<1, 1, 0, first>>>(flags);
  between();
  signals<<<1, 32, 0, second>>>(flags);
  cudaMemcpy(&seen, flags + 1, sizeof seen, cudaMemcpyDeviceToHost);
  printf("%d\n", seen);
}
