// Control flow for stepping: a branch that splits the warp, a call, a long loop on one line, a barrier and a
// device printf. It reads a number from standard input first, and with 5 prints "thread 0 has 10" and "total 4576".
#include <cstdio>

__device__ __noinline__ int twice(int x) {
  int doubled = 2 * x;  // CALLEE
  return doubled;
}

__global__ void wander(int *out, int seed) {
  int value = seed;  // FIRST
  if (threadIdx.x % 2)
    value += threadIdx.x;  // ODD
  else
    value = twice(value);  // EVEN
  out[threadIdx.x] = value;  // JOINED
  for (int i = 0; i < out[0] * 100; i++) atomicAdd(&out[64], i == 0);  // LOOP
  __syncthreads();
  if (threadIdx.x == 0) printf("thread 0 has %d\n", value);  // PRINT
  atomicAdd(&out[65], value + 48);  // LAST
}

int main() {
  int seed = 0, total, *out;
  printf("seed? ");
  fflush(stdout);
  if (scanf("%d", &seed) != 1) seed = 5;
  cudaMalloc(&out, 66 * sizeof(int));
  cudaMemset(out, 0, 66 * sizeof(int));
  wander<<<1, 64>>>(out, seed);
  cudaMemcpy(&total, out + 65, sizeof total, cudaMemcpyDeviceToHost);
  printf("total %d\n", total);
}
