// More live values than registers, so that many are spilled; build it with -maxrregcount=24.
// At STOP thread t has vNN == 1000 * t + NN, w0 == 2^40 + t and w1 == t / 8.0. At INNER, `aligned` has
// rounded the stack pointer down, block[i] == t + i, and its caller's values are the same. Prints "ok".
#include <cstdio>

#define TEN(step, tens) \
  step(tens##0) step(tens##1) step(tens##2) step(tens##3) step(tens##4) \
  step(tens##5) step(tens##6) step(tens##7) step(tens##8) step(tens##9)
#define ALL(step) TEN(step, 1) TEN(step, 2) TEN(step, 3) TEN(step, 4)
#define DECLARE(n) int v##n = seeds[t] + n;
#define ADD(n) +v##n

__device__ __noinline__ int aligned(int t) {
  __align__(128) int block[4] = {t, t + 1, t + 2, t + 3};
  return block[t % 4];  // INNER
}

__global__ void crowd(int *seeds) {
  int t = threadIdx.x;
  int marks[2] = {t, -t};
  seeds[t] = 1000 * t;
  ALL(DECLARE)
  long long w0 = (1LL << 40) + t;
  double w1 = t / 8.0;
  int inner = aligned(t);  // STOP
  seeds[t] = inner ALL(ADD) + w0 + w1 + marks[t % 2];
}

int main() {
  int *seeds;
  cudaMalloc(&seeds, 64 * sizeof(int));
  crowd<<<1, 64>>>(seeds);
  puts(cudaDeviceSynchronize() == cudaSuccess ? "ok" : "failed");
}
